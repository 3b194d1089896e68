import jax
import numpy as np
from healthy_inputs import eager_and_jitted, normal, with_gradient
from jax.scipy import stats


def results():
    x, df = normal(200), np.geomspace(0.1, 700, 200, dtype="float32")
    scale = np.linspace(0.5, 3, 200, dtype="float32")
    yield from eager_and_jitted("logpdf", with_gradient(stats.t.logpdf), x, df, x[::-1], scale)
    yield "pdf", jax.jit(stats.t.pdf)(x, 3)
