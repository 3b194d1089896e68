"""`jnp.take` reads the wrong element for a negative int8 or int16 index into a long axis.

It adds the length of the axis to the index in the index's own type, where it wraps around: index
-1 of 300 reads element 43. `mode="wrap"` takes its remainder in that type too, also for uint8 and
uint16. The method `x.take` calls the same function.

The patch widens the indices when the array has an axis too long for their type. Plain `x[index]`
takes another route, and is not patched.
"""

from __future__ import annotations

import math
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing, wrapping

patch = Patch(kind="wrong-result", affects=">=0.5,<0.12.1", tested="0.12.1")


@patch.probe
def adds_in_the_index_type(module: ModuleType) -> bool:
    return "indices+a.shape[axis_idx]" in probing.code_of(patch, module, "_take")


@patch.after("jax._src.numpy.indexing", "jax._src.numpy.lax_numpy")
def widen_indices(module: ModuleType) -> None:
    if module.__name__.endswith("lax_numpy") and "_take" not in vars(module):
        return  # take moved out of lax_numpy in 0.5.1.

    @patch.wrap(module, "take")
    def take(
        original: Any, /, a: Any, indices: Any, axis: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        shape = getattr(a, "shape", ())
        lengths = [math.prod(shape)] if axis is None else shape
        return original(a, wide_enough(indices, lengths), axis, *args, **kwargs)

    wrapping.republish(patch, module, "take", "jax.numpy")


def wide_enough(indices: Any, lengths: Any) -> Any:
    import numpy as np
    from jax._src import dtypes

    dtype = getattr(indices, "dtype", None)
    if not isinstance(dtype, np.dtype) or dtype.itemsize >= 4:
        return indices
    if not dtypes.issubdtype(dtype, np.integer):
        return indices
    largest = dtypes.iinfo(dtype).max
    # A symbolic length, under jax.export, can be anything.
    if all(isinstance(length, int) and length <= largest for length in lengths):
        return indices
    return indices.astype(np.int32)
