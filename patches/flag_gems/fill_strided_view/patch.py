"""On Hopper, `fill_` of a slice overwrites its neighbours and misses part of the slice.

The Hopper `fill_` and `fill(..., out=)`, with a number or a tensor as the value, write `numel()`
consecutive elements whatever the strides of their target.

The patch leaves a gapless target (contiguous, transposed, channels-last) to that kernel. For any
other it has the kernel fill one element, and broadcasts that into the target with `copy_`.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from autopatch import Patch

from .. import layout, source

if TYPE_CHECKING:
    from torch import Tensor

patch = Patch(
    kind="wrong-result",
    affects="==5.0.2",
    tested="5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/pull/2560",
    trust_version=False,
)


@patch.probe
def fill_ignores_strides(module: ModuleType) -> bool:
    fill = source.definition(module, "fill_scalar_")
    return "fill_scalar_kernel[" in fill and not source.minds_layout(fill)


# The library itself is named too, so that the probe answers where the file is absent or unused.
@patch.after_file("_nvidia/hopper/ops/fill.py", "flag_gems/__init__.py")
def fix(module: ModuleType) -> None:
    for name in "fill_scalar_", "fill_tensor_":
        patch.wrap(module, name)(fill_in_place)
    for name in "fill_scalar_out", "fill_tensor_out":
        if hasattr(module, name):
            patch.wrap(module, name)(fill_out)


def fill_in_place(original: Callable[..., Tensor], self: Tensor, value: Any) -> Tensor:
    if layout.is_dense(self):
        return original(self, value)
    return spread(original(self.new_empty(()), value), self)


def fill_out(
    original: Callable[..., Tensor], input: Tensor, value: Any, *, out: Tensor | None = None
) -> Tensor:
    if out is None or layout.is_dense(out):
        return original(input, value, out=out)
    return spread(original(input, value, out=out.new_empty(())), out)


def spread(element: Tensor, target: Tensor) -> Tensor:
    # `fill_` accepts an expanded target and `copy_` does not, so each location is named once.
    once = tuple(slice(1) if stride == 0 else slice(None) for stride in target.stride())
    layout.store(target[once], element)
    return target
