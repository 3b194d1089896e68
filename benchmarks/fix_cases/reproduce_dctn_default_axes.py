"""With `s` and no `axes`, dctn transforms the last `len(s)` axes, as SciPy's does."""

import jax.scipy.fft
import numpy as np
import scipy.fft

x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
got = jax.scipy.fft.dctn(x, s=(3, 5))
np.testing.assert_allclose(got, scipy.fft.dctn(x, s=(3, 5)), atol=1e-2)
