"""`jnp.repeat` repeats the wrong elements when 8-bit or 16-bit counts add up beyond their type.

It finds where each element starts by a running sum in the type of the counts, which wraps around.
The result has the right length and no error: with uint8 counts of 200, 200 and 1, the elements come
144, 56 and 201 times. It was found by looking for the fault of `take_narrow_negative_index` in
other functions.

The patch widens such counts.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")


@patch.probe
def sums_in_the_type_of_the_counts(module: ModuleType) -> bool:
    return patch.finds(module, faulty="cumsum(exclusive_repeats)")


def has_narrow_counts(a: Any = None, repeats: Any = None, *args: Any, **kwargs: Any) -> bool:
    return arguments.is_narrow_integer(repeats)


def wraps_around(a: Any = None, repeats: Any = None, *args: Any, **kwargs: Any) -> bool:
    import numpy as np

    counts = arguments.values(repeats) if has_narrow_counts(a, repeats) else None
    return counts is not None and bool(counts.ravel()[:-1].sum() > np.iinfo(counts.dtype).max)


@patch.after("jax._src.numpy.lax_numpy")
def widen_counts(module: ModuleType) -> None:
    @patch.wrap(module, "repeat", when=has_narrow_counts)
    def repeat(original: Any, /, a: Any, repeats: Any, *args: Any, **kwargs: Any) -> Any:
        import jax

        # Counts that are constant under jit must stay so: they give the length of the result.
        with jax.ensure_compile_time_eval():
            wide = repeats.astype("int32")
        return original(a, wide, *args, **kwargs)

    patch.watch(module, "repeat", when=wraps_around)
    wrapping.republish(patch, module, "repeat", "jax.numpy")
