import jax
import numpy as np
from healthy_inputs import eager_and_jitted, with_gradient
from jax.scipy import stats


def results():
    q = np.concatenate([[0], np.geomspace(4e-4, 1, 200)]).astype("float32")
    yield from eager_and_jitted("shifted", stats.norm.isf, q, 1, 2.5)
    yield "scalar", jax.jit(stats.norm.isf)(0.025)
    yield "gradient", jax.jit(with_gradient(stats.norm.isf))(q[1:-1])
    curvature = jax.vmap(jax.jacfwd(jax.jacfwd(stats.norm.isf)))
    yield "second derivative", jax.jit(curvature)(np.linspace(0.1, 0.9, 200, dtype="float32"))
