"""A negative int8 or int16 index into a long axis reads or writes the wrong element.

jax adds the length of the axis to the index in the index's own type, where it wraps around: index
-1 of 300 reads element 43. That holds for `jnp.take`, `x[i]`, `lax.dynamic_slice` and the functions
built on them. An array of such indices in `x[i]` or `x.at[i]` raises OverflowError instead. `take`
with `mode="wrap"` takes its remainder in that type too, also for uint8 and uint16. A comparison
with NumPy shows it.

The patch widens the indices when the array has an axis too long for their type.
"""

from __future__ import annotations

import math

from autopatch import Patch

from .. import arguments, wrapping
from ..arguments import widened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.12.1")


def is_too_narrow(index: Any, length: Any) -> bool:
    import numpy as np

    if not arguments.is_narrow_integer(index):
        return False
    # A symbolic length, under jax.export, can be anything.
    return not isinstance(length, int) or length > np.iinfo(index.dtype).max


def wraps_around(index: Any, length: Any) -> bool:
    known = arguments.values(index) if is_too_narrow(index, length) else None
    return known is not None and bool((known < 0).any())


def take_length(a: Any, axis: Any) -> Any:
    shape = getattr(a, "shape", ())
    return shape[axis] if axis in range(-len(shape), len(shape)) else math.prod(shape)


def takes_narrow(
    a: Any = None, indices: Any = None, axis: Any = None, *args: Any, **kwargs: Any
) -> bool:
    return arguments.is_narrow_integer(indices) and is_too_narrow(indices, take_length(a, axis))


def takes_wrongly(
    a: Any = None,
    indices: Any = None,
    axis: Any = None,
    out: Any = None,
    mode: Any = None,
    *args: Any,
    **kwargs: Any,
) -> bool:
    return mode != "clip" and wraps_around(indices, take_length(a, axis))


def starts_narrow(operand: Any, starts: Any, *args: Any, **kwargs: Any) -> bool:
    # All starts of a slice have one type.
    first = starts[0] if isinstance(starts, (list, tuple)) and starts else starts
    return arguments.is_narrow_integer(first) and any(
        is_too_narrow(first, length) for length in operand.shape
    )


def starts_wrongly(operand: Any, starts: Any, *args: Any, **kwargs: Any) -> bool:
    known = starts if isinstance(starts, (list, tuple)) else arguments.values(starts)
    return known is not None and any(map(wraps_around, known, operand.shape))


@patch.probe
def adds_in_the_index_type(module: ModuleType) -> bool:
    from jax._src.lax import slicing

    return patch.finds(
        slicing,
        "_dynamic_slice_indices",
        faulty="lax.convert_element_type(d, _dtype(i))",
        fixed="iinfo(",
    )


@patch.after("jax._src.lax.slicing")
def widen_starts(module: ModuleType) -> None:
    @patch.wrap(module, "_dynamic_slice_indices", when=starts_narrow)
    def _dynamic_slice_indices(
        original: Any, /, operand: Any, starts: Any, *args: Any, **kwargs: Any
    ) -> Any:
        wide = list(map(widened, starts)) if isinstance(starts, (list, tuple)) else widened(starts)
        return original(operand, wide, *args, **kwargs)

    patch.watch(module, "_dynamic_slice_indices", when=starts_wrongly)


@patch.after("jax._src.numpy.indexing", "jax._src.numpy.lax_numpy")
def widen_indices(module: ModuleType) -> None:
    if "_take" not in vars(module):
        return  # Indexing moved out of lax_numpy in 0.5.1.

    @patch.wrap(module, "_normalize_index", when=is_too_narrow)
    def _normalize_index(original: Any, /, index: Any, length: Any) -> Any:
        return original(widened(index), length)

    @patch.wrap(module, "take", when=takes_narrow)
    def take(original: Any, /, a: Any, indices: Any, *args: Any, **kwargs: Any) -> Any:
        return original(a, widened(indices), *args, **kwargs)

    patch.watch(module, "_normalize_index", when=wraps_around)
    patch.watch(module, "take", when=takes_wrongly)
    wrapping.republish(patch, module, "take", "jax.numpy")
