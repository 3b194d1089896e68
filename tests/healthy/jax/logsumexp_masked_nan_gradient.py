import jax
from healthy_inputs import eager_and_jitted, normal, with_gradient


def results():
    x = normal(4, 8)
    masked = with_gradient(lambda each: jax.nn.logsumexp(each, 1, where=x > -0.5))
    yield from eager_and_jitted("masked", masked, x)
