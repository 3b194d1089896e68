"""`jnp.pad` with `constant_values=(before, after)` puts the wrong value in some corners.

It pads the start of every axis and then the end of every axis. NumPy, and jax in other releases,
pad one axis after the other, so that a corner takes the value of the later axis.

The patch hands it that pair once for each axis, which it pads in the right order.
"""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.36,<0.5.3",
    upstream="https://github.com/jax-ml/jax/issues/26888",
)


@patch.probe
def pads_all_starts_first(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "_pad_constant",
        faulty="constant_values[0], widths)",
        fixed="constant_values.shape[-1] != 2",
    )


def has_one_pair(array: Any, pad_width: Any, constant_values: Any) -> bool:
    return bool(array.ndim > 1 and constant_values.shape == (2,))


def has_a_wrong_corner(
    array: Any = None, pad_width: Any = 0, *args: Any, constant_values: Any = 0, **kwargs: Any
) -> bool:
    import numpy as np

    pair = constant_values if isinstance(constant_values, (tuple, list)) else ()
    if (
        len(pair) != 2
        or not all(isinstance(each, (int, float)) for each in pair)
        or pair[0] == pair[1]
    ):
        return False
    before, after = np.broadcast_to(pad_width, (np.ndim(array), 2)).T
    return any(width and before[axis + 1 :].any() for axis, width in enumerate(after))


@patch.after("jax._src.numpy.lax_numpy")
def pad_axis_by_axis(module: ModuleType) -> None:
    @patch.wrap(module, "_pad_constant", when=has_one_pair)
    def _pad_constant(original: Any, /, array: Any, pad_width: Any, constant_values: Any) -> Any:
        return original(array, pad_width, constant_values[None])

    patch.watch(module, "pad", when=has_a_wrong_corner)
