"""Guards for `impact`: whether what jax holds in float16 leaves the range of that type."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import arguments

LARGEST = 65504
# Below this, float16 has fewer than five bits.
SMALLEST = 2.0**-19


def _values(argument: Any) -> Any:
    return arguments.floats(argument) if arguments.type_name(argument) == "float16" else None


def _is_outside(held: Any) -> bool:
    size = abs(held[np.isfinite(held)])
    return bool(((size > LARGEST) | ((size > 0) & (size < SMALLEST))).any())


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> bool:
    known = _values(x)
    if known is None or ord in (0, 1, np.inf, -np.inf):
        return False
    powers = abs(known) ** (2 if ord is None or isinstance(ord, str) else ord)
    return bool((powers.sum(axis) > LARGEST).any()) or _is_outside(np.asarray(powers.max(axis)))


def std(a: Any, axis: Any = None, *args: Any, **kwargs: Any) -> bool:
    known = _values(a)
    return known is not None and _is_outside(np.asarray(np.nanvar(known, axis)))


def nanmean(a: Any, axis: Any = None, *args: Any, **kwargs: Any) -> bool:
    if not arguments.is_half_precision(a):
        return False
    # bfloat16 has the range, but loses small terms of a sum that is longer than its precision.
    longest = LARGEST if arguments.type_name(a) == "float16" else 256
    if np.prod(np.take(a.shape, range(a.ndim) if axis is None else axis)) > longest:
        return True
    known = _values(a)
    return known is not None and bool((abs(np.nansum(known, axis)) > LARGEST).any())


def average(a: Any, axis: Any = None, weights: Any = None, *args: Any, **kwargs: Any) -> bool:
    known, weights = _values(a), _values(weights)
    if known is None or weights is None:
        return False
    if weights.shape != known.shape:
        known, axis = np.moveaxis(known, axis, -1), -1
    products = known * weights
    sums = [products.sum(axis), weights.sum(axis), abs(products).max(axis)]
    return any(_is_outside(np.asarray(each)) for each in sums)
