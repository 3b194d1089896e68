"""A first boundary of 0 gives finite rates."""

import numpy as np
import optax

schedule = optax.piecewise_interpolate_schedule("linear", 1.0, {0: 2.0, 10: 0.5})
rates = [float(schedule(step)) for step in (0, 5, 10)]
np.testing.assert_allclose(rates, [2, 1.5, 1], rtol=1e-5)
