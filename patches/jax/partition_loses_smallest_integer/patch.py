"""`jnp.partition` and `argpartition` take the smallest value of an integer type for the largest.

They find the smallest elements as the largest of `-x`, and -128 is its own negative in int8. So
`partition` of `[3, -128, 1]` is `[1, 3, 1]`, which has lost an element. In 0.4.30 the same goes for
0 in every unsigned type. It was found by comparing with NumPy.

The patch reverses the order of integers with `~x`, which cannot overflow.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30,<0.12")


def reverse_order(array: Any) -> Any:
    return ~array if "int" in arguments.type_name(array) else -array


SORTING, OLD_SORTING = "jax._src.numpy.sorting", "jax._src.numpy.lax_numpy"
NAMES, FIXED = {"_reverse_order": reverse_order}, "_order_reversing_invert("
for function, old, new in [
    (
        "partition",
        "-lax.top_k(-arr, kth + 1)[0]",
        "_reverse_order(lax.top_k(_reverse_order(arr), kth + 1)[0])",
    ),
    ("argpartition", "lax.top_k(-arr,", "lax.top_k(_reverse_order(arr),"),
]:
    patch.edit(SORTING, old, new, function, names=NAMES, fixed=FIXED).otherwise(
        OLD_SORTING, old, new, function, names=NAMES
    )


def holds_the_smallest_integer(a: Any = None, *args: Any, **kwargs: Any) -> bool:
    from jax._src import dtypes

    known = arguments.values(a) if arguments.type_name(a).startswith("int") else None
    return known is not None and bool(
        (known == dtypes.iinfo(dtypes.canonicalize_dtype(a.dtype)).min).any()
    )


@patch.after(SORTING, OLD_SORTING)
def watch(module: ModuleType) -> None:
    if "partition" in vars(module):
        patch.watch(module, "partition", when=holds_the_smallest_integer)
        patch.watch(module, "argpartition", when=holds_the_smallest_integer)
