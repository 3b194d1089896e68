"""jnp.linalg.matrix_rank uses rtol as an absolute threshold.

Right, by its own documentation and as in NumPy: singular values below rtol times the
largest one count as zero, so scaling a matrix does not change its rank.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax.numpy as jnp

    matrix = jnp.diag(jnp.array([1.0, 0.5, 1e-3]))
    scales = [1e-3, 1.0, 1e3]
    got = [int(jnp.linalg.matrix_rank(s * matrix, rtol=1e-2)) for s in scales]
    if got != [2, 2, 2]:
        return f"got ranks {got} at scales {scales}, expected [2, 2, 2]"


if __name__ == "__main__":
    run(find_fault)
