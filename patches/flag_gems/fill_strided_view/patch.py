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

from .. import layout, operators
from ..call import Call

patch = Patch(
    kind="wrong-result",
    affects="==5.0.2",
    tested="5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/pull/2560",
    trust_version=False,
)


@patch.probe
def fill_ignores_strides(module: ModuleType) -> bool:
    return patch.finds(
        module, "fill_scalar_", faulty="fill_scalar_kernel[", fixed="is_contiguous()"
    )


def through_one_element(place: int) -> operators.Remedy:
    def fill(call: Call) -> Any:
        return layout.spread(call.run({place: call[place].new_empty(())}), call[place])

    return fill


IN_PLACE = layout.has_gaps, through_one_element(0)
OUT = lambda x, value, out: out is not None and layout.has_gaps(out), through_one_element(2)

operators.fix(
    patch,
    {
        "fill.fill_scalar_": IN_PLACE,
        "fill.fill_tensor_": IN_PLACE,
        "fill.fill_scalar_out": OUT,
        "fill.fill_tensor_out": OUT,
    },
    folder="_nvidia/hopper/ops",
)
