"""On Hopper, `sqrt` of a slice gives the roots of other elements, and of integers, integers.

The Hopper `sqrt` and `sqrt_` read their input as a flat array and write into `empty_like(input)`.

The patch keeps that kernel for gapless floating-point input (contiguous, transposed,
channels-last), and sends the rest to FlagGems' generic `sqrt` and `sqrt_`.

Two faults that the generic operator shares remain: float64 roots are computed in float32, and
`sqrt_` of an integer tensor truncates where torch raises.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING

from autopatch import Patch

from .. import layout, source

if TYPE_CHECKING:
    from torch import Tensor

patch = Patch(
    kind="wrong-result",
    affects=">=5.0.2",
    tested="5.0.2",
    trust_version=False,
)


@patch.probe
def sqrt_ignores_strides(module: ModuleType) -> bool:
    sqrt = source.definition(module, "sqrt")
    return "sqrt_kernel[" in sqrt and not source.minds_layout(sqrt)


# The library itself is named too, so that the probe answers where the file is absent or unused.
@patch.after_file("_nvidia/hopper/ops/sqrt.py", "flag_gems/__init__.py")
def fix(module: ModuleType) -> None:
    # As an attribute, flag_gems.ops.sqrt is the function.
    generic = importlib.import_module("flag_gems.ops.sqrt")
    for name in "sqrt", "sqrt_":
        divert(module, name, getattr(generic, name))


def divert(module: ModuleType, name: str, generic: Callable[[Tensor], Tensor]) -> None:
    @patch.wrap(module, name)
    def sqrt(original: Callable[[Tensor], Tensor], A: Tensor) -> Tensor:
        return original(A) if A.is_floating_point() and layout.is_dense(A) else generic(A)
