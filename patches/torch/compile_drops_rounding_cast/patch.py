"""Under `torch.compile`, `x - x.bfloat16().float()` is 0: an explicit rounding is removed.

Inductor merges the two casts, and keeps half-precision intermediates in float32 within a kernel.
Compensated summation, split master weights and fake quantization need the rounding.

The patch runs a cast to half precision as a kernel of its own, if the program asked for it and its
result is widened again. Other half-precision code compiles as before, unlike under
`emulate_precision_casts`. It is opt-in, because it costs that kernel and takes away precision that
a model may have been trained with.
"""

from __future__ import annotations

import sys
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/185337",
    opt_in=True,
)


def is_explicit_rounding(node: Any) -> bool:
    import torch

    def width(each: Any) -> int:
        value: Any = getattr(each, "meta", {}).get("val")
        is_float = isinstance(value, torch.Tensor) and value.is_floating_point()
        return value.element_size() if is_float else 0

    # Decompositions cast too, but their nodes name the operator that they stand for.
    return (
        getattr(node, "target", None) is torch.ops.prims.convert_element_type.default
        and str(node.meta.get("original_aten")) == "aten._to_copy.default"
        and width(node) == 2 < width(node.args[0])
        and any(width(user) > 2 for user in node.users)
    )


NAMES = {"_is_explicit_rounding": is_explicit_rounding}

patch.edit(
    "torch._inductor.fx_passes.joint_graph",
    "dtype1 in allowed and",
    "dtype1 in allowed and not _is_explicit_rounding(node.args[0]) and",
    within="pointless_convert",
    names=NAMES,
    when=lambda node: is_explicit_rounding(node.args[0]),
)
# Casts of complex numbers already leave the generated kernel.
patch.edit(
    "torch._inductor.lowering",
    "if dtype.is_complex or",
    "if _is_explicit_rounding(V.graph.current_node) or dtype.is_complex or",
    within="_convert_element_type",
    names=NAMES,
    when=lambda: is_explicit_rounding(sys.modules["torch._inductor.lowering"].V.graph.current_node),
)
