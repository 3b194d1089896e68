import jax
import numpy as np


def results():
    for labels, classes in [
        (np.uint8([0, 255]), 256),
        (np.uint8([44, 255]), 300),
        (np.int8([-1, 5]), 200),
    ]:
        yield f"{labels.dtype}, {classes} classes", jax.nn.one_hot(labels, classes)
    yield "list", jax.nn.one_hot([1, 2], 300)
