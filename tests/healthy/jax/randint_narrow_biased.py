import jax
import numpy as np
from healthy_inputs import eager_and_jitted


def results():
    key = jax.random.key(0)
    for dtype, low, high in [
        ("uint8", 0, 256),
        ("uint8", 3, 13),
        ("int8", -64, 64),
        ("int16", 0, 200),
        ("int16", 5, 5),
        ("int32", 0, 1000),
    ]:

        def draw(low, high, dtype=dtype):
            return jax.random.randint(key, (500,), low, high, dtype)

        yield from eager_and_jitted(f"{dtype} from {low} to {high}", draw, low, high)
    highs = np.array([10, 100, 128])
    yield "beside a biased range", jax.random.randint(key, (500, 3), 0, highs, "uint8")[:, ::2]
