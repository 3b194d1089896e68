import jax
from healthy_inputs import attention_takes, eager_and_jitted, normal


def results():
    if not attention_takes("local_window_size"):
        return

    def attend(x):
        options = [{}, {"is_causal": True, "local_window_size": 1}, {"local_window_size": 5}]
        return [jax.nn.dot_product_attention(x, x, x, **each) for each in options]

    yield from eager_and_jitted("attention", attend, normal(2, 6, 2, 4))
