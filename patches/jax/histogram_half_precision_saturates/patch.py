"""`jnp.histogram` of bfloat16 values counts no further than 256 in a bin, and 2048 in float16.

It counts in the type of the values, where adding 1 then changes nothing. A histogram of weights or
activations comes out flat. It was found by comparing with NumPy.

The patch counts again in float32, with the same edges, and uses that if a bin went past the limit.
The result keeps its type, so counts are rounded to it: above 65504, float16 gives inf. Other
histograms, and all with `weights`, keep their bits. float32 still stops at 2**24.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import arguments, wrapping

patch = Patch(kind="wrong-result", affects=">=0.4.30")


@patch.probe
def counts_in_the_type_of_the_values(module: ModuleType) -> bool:
    return patch.finds(module, "histogram", faulty="ones_like(a)")


def largest_count(a: Any) -> int:
    return 1 << arguments.HALF_PRECISION[arguments.type_name(a)]


def can_saturate(
    a: Any = None, bins: Any = 10, range: Any = None, weights: Any = None, *args: Any, **kwargs: Any
) -> bool:
    if weights is not None or not arguments.is_half_precision(a):
        return False
    return not isinstance(a.size, int) or a.size > largest_count(a)


@patch.after("jax._src.numpy.lax_numpy")
def count_in_float32(module: ModuleType) -> None:
    upstream = patch.original(module, "histogram")

    def recount(a: Any, edges: Any, **options: Any) -> Any:
        return upstream(a.astype("float32"), edges.astype("float32"), **options)[0]

    @patch.wrap(module, "histogram", when=can_saturate)
    def histogram(
        original: Any,
        /,
        a: Any,
        bins: Any = 10,
        range: Any = None,
        weights: None = None,
        density: Any = None,
        **options: Any,
    ) -> Any:
        result, edges = original(a, bins, range, None, density, **options)
        counts = recount(a, edges, **options)
        wide = recount(a, edges, density=True, **options) if density else counts
        saturated = (counts > largest_count(a)).any()
        return module.where(saturated, wide.astype(result.dtype), result), edges

    def saturates(
        a: Any = None, bins: Any = 10, range: Any = None, *args: Any, **kwargs: Any
    ) -> bool:
        if not can_saturate(a, bins, range, *args, **kwargs) or arguments.values(a) is None:
            return False
        counts = arguments.values(recount(a, module.histogram_bin_edges(a, bins, range)))
        return counts is not None and bool((counts > largest_count(a)).any())

    patch.watch(module, "histogram", when=saturates)
    wrapping.republish(patch, module, "histogram", "jax.numpy")
