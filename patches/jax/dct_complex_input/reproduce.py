"""jax.scipy.fft.dct returns a real array of wrong numbers for complex input.

Right, as in SciPy: the transform is linear, so dct(a + ib) = dct(a) + i dct(b). The
same holds for idct, dctn and idctn.
"""

import os

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import jax.scipy.fft
    import numpy as np
    import scipy.fft

    x = np.array([1 + 2j, 3, 4j], np.complex64)
    for name in ["dct", "idct", "dctn", "idctn"]:
        got = np.asarray(getattr(jax.scipy.fft, name)(x))
        expected = getattr(scipy.fft, name)(x)
        if not np.allclose(got, expected, atol=1e-4):
            return f"{name}: got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
