"""On Hopper, `sqrt` of a slice gives the roots of other elements, and of integers, integers.

The Hopper `sqrt` and `sqrt_` read their input as a flat array and write into `empty_like(input)`.

The patch keeps that kernel for gapless floating-point input (contiguous, transposed,
channels-last), and sends the rest to FlagGems' generic `sqrt` and `sqrt_`.

Two faults that the generic operator shares remain: float64 roots are computed in float32, and
`sqrt_` of an integer tensor truncates where torch raises.

Found by comparing FlagGems with torch on views.
"""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import hopper_files, layout

patch = Patch(
    kind="wrong-result",
    affects=">=5.0.2",
    trust_version=False,
)


@patch.probe
def sqrt_ignores_strides(module: ModuleType) -> bool:
    if hopper_files.leaves_nothing_to_probe(module, "sqrt", "sqrt"):
        return False
    return patch.finds(module, "sqrt", faulty="sqrt_kernel[", fixed="contiguous()")


def is_not_flat(A: Any) -> bool:
    return not (A.is_floating_point() and layout.is_dense(A))


@patch.after_file(*hopper_files.targets("sqrt"))
def fix(module: ModuleType) -> None:
    # As an attribute, flag_gems.ops.sqrt is the function.
    generic = importlib.import_module("flag_gems.ops.sqrt")
    patch.wrap(module, "sqrt", when=is_not_flat, bound=True)(lambda original, A: generic.sqrt(A))
    patch.wrap(module, "sqrt_", when=is_not_flat, bound=True)(lambda original, A: generic.sqrt_(A))
