"""`x / torch.tensor(2.0)` raises "Pointer argument cannot be accessed from Triton", as in DeBERTa.

torch lets a tensor with no dimension stay on the host beside operands on the GPU. FlagGems passes
its address to the kernel, in `div`, `sub`, `pow`, the comparisons and other pointwise operators.

The patch copies such an operand to the other's device, and runs the same kernel.

Found by training transformers' models with FlagGems and with torch.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="crash", affects=">=4.2.0")


def together(*operands: Any) -> tuple[Any, ...]:
    """Every scalar tensor moves from the host to the device of another operand."""
    devices = [each.device for each in operands if hasattr(each, "device")]
    device = next((each for each in devices if each.type != "cpu"), "cpu")
    return tuple(
        each.to(device) if getattr(each, "is_cpu", False) and not each.ndim else each
        for each in operands
    )


def edit(module: str, old: str, new: str, within: str, optional: bool = False) -> None:
    patch.edit(module, old, new, within, optional=optional, names={"_together": together})


# Every pointwise call runs this test, so it looks only at the two ends, where such an operand is.
ARE_APART = "in_tensors[0] is not in_tensors[-1] and in_tensors[0].device != in_tensors[-1].device"
MOVED = f"(_together(*args), [*_together(*in_tensors)]) if {ARE_APART} else (args, in_tensors)"
edit(
    "flag_gems.utils.pointwise_dynamic",
    "tensors = out_tensors + in_tensors",
    f"args, in_tensors = {MOVED}; tensors = out_tensors + in_tensors",
    "PointwiseDynamicFunction.prepare_args",
)
# These two follow their first operand to the host.
edit("flag_gems.ops.add", "B = B.to(A.device)", "A, B = _together(A, B)", "add", optional=True)
edit(
    "flag_gems.ops.mul",
    "device = _select_device(a, b)",
    "device = _select_device(*(_together(a, b) if getattr(a, 'is_cpu', False) else (a, b)))",
    "mul_broadcast_func",
    optional=True,
)
