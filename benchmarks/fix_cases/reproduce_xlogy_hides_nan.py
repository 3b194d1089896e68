"""xlogy(0, nan) is nan, as in SciPy."""

import numpy as np
from jax.scipy.special import xlogy

np.testing.assert_allclose(xlogy(np.array([0.0, 0.0]), np.array([np.nan, 2.0])), [np.nan, 0])
