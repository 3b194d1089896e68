"""On Hopper, `fill_` of a slice overwrites its neighbours and misses part of the slice.

The Hopper `fill_` and `fill(..., out=)`, with a number or a tensor as the value, write `numel()`
consecutive elements whatever the strides of their target.

The patch leaves a gapless target (contiguous, transposed, channels-last) to that kernel. For any
other it has the kernel fill one element, and broadcasts that into the target with `copy_`.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import hopper_files, layout

patch = Patch(
    kind="wrong-result",
    affects="==5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/pull/2560",
    trust_version=False,
)


@patch.probe
def fill_ignores_strides(module: ModuleType) -> bool:
    if hopper_files.leaves_nothing_to_probe(module, "fill_scalar_", "fill"):
        return False
    return patch.finds(
        module, "fill_scalar_", faulty="fill_scalar_kernel[", fixed="is_contiguous()"
    )


@patch.after_file(*hopper_files.targets("fill"))
def fix(module: ModuleType) -> None:
    for name in "fill_scalar_", "fill_tensor_":
        patch.wrap(module, name, when=has_gaps, bound=True)(fill_in_place)
    for name in "fill_scalar_out", "fill_tensor_out":
        if hasattr(module, name):
            patch.wrap(module, name, when=out_has_gaps)(fill_out)


def has_gaps(self: Any, value: Any) -> bool:
    return layout.has_gaps(self)


def out_has_gaps(input: Any, value: Any, *, out: Any = None) -> bool:
    return out is not None and layout.has_gaps(out)


def fill_in_place(original: Any, self: Any, value: Any) -> Any:
    return layout.spread(original(self.new_empty(()), value), self)


def fill_out(original: Any, input: Any, value: Any, *, out: Any) -> Any:
    return layout.spread(original(input, value, out=out.new_empty(())), out)
