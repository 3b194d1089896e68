import jax
from healthy_inputs import eager_and_jitted, normal, with_gradient


def results():
    peaked = normal(2, 70_000, dtype="float16", scale=3)
    for function in (jax.nn.log_softmax, jax.nn.softmax, jax.nn.logsumexp):
        both = with_gradient(function)
        yield from eager_and_jitted(f"{function.__name__}, long", both, peaked)
        yield f"{function.__name__}, float32", jax.jit(both)(normal(4, 8))
