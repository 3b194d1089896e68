"""jax.scipy.linalg.expm is off by several percent on small, harmless float32 matrices.

It rounds the number of halvings down where the algorithm rounds it up, so the Pade
approximant is used up to twice beyond its range. Right: exp of a diagonal matrix is exp
of its diagonal, and exp of [[0, t], [-t, 0]] is a rotation by t, to about 1e-5.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import numpy as np
    from jax.scipy.linalg import expm

    t = 15.6
    cos, sin = np.cos(t), np.sin(t)
    cases = [
        ([[t, 0], [0, 1]], np.diag(np.exp([t, 1]))),
        ([[0, t], [-t, 0]], np.array([[cos, sin], [-sin, cos]])),
    ]
    for matrix, expected in cases:
        got = np.asarray(expm(np.array(matrix, np.float32)))
        if not np.allclose(got, expected, rtol=0, atol=2e-4 * np.abs(expected).max()):
            return f"expm({matrix}): got {got.tolist()}, expected {expected.tolist()}"


if __name__ == "__main__":
    run(find_fault)
