import jax
import numpy as np
from healthy_inputs import attention_takes, eager_and_jitted, normal


def results():
    if not attention_takes("query_seq_lengths"):
        return
    short, full = np.array([3, 5], "int32"), np.array([6, 6], "int32")

    def attend(x):
        options = [
            {"query_seq_lengths": full},
            {"key_value_seq_lengths": short},
            {"query_seq_lengths": short, "key_value_seq_lengths": short},
        ]
        return [jax.nn.dot_product_attention(x, x, x, **each) for each in options]

    yield from eager_and_jitted("attention", attend, normal(2, 6, 2, 4))
