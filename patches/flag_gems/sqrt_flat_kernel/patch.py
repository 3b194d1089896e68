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

from .. import layout, operators

patch = Patch(
    kind="wrong-result",
    affects=">=5.0.2",
    tested="5.0.2",
    trust_version=False,
)


@patch.probe
def sqrt_ignores_strides(module: ModuleType) -> bool:
    return patch.finds(module, "sqrt", faulty="sqrt_kernel[", fixed="contiguous()")


def is_not_flat(x: Any) -> bool:
    return not (x.is_floating_point() and layout.is_dense(x))


def generic(name: str) -> operators.Remedy:
    # As an attribute, flag_gems.ops.sqrt is the function.
    return lambda call: getattr(importlib.import_module("flag_gems.ops.sqrt"), name)(call[0])


operators.fix(
    patch,
    {f"sqrt.{name}": (is_not_flat, generic(name)) for name in ("sqrt", "sqrt_")},
    folder="_nvidia/hopper/ops",
)
