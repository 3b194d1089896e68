"""Under `torch.compile`, `x - x.bfloat16().float()` is 0: an explicit rounding is removed.

Inductor merges the two casts, and keeps half-precision intermediates in float32 within a kernel.
Compensated summation, split master weights and fake quantization need the rounding.

The patch rounds within the kernel where a program casts or copies a value to half precision, and
then casts it back, subtracts it in a wider type, or compares it with its source. Autocast, autograd
and all other half-precision code compile as before, unlike under `emulate_precision_casts`.
"""

from __future__ import annotations

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/185337",
)

CAST = "prims.convert_element_type.default"
# For each operator that can narrow a value, the position of that value.
SOURCES = {CAST: 0, "aten.copy.default": 1}


def width(node: Any) -> int:
    value: Any = getattr(node, "meta", {}).get("val")
    is_float = getattr(getattr(value, "dtype", None), "is_floating_point", False)
    return value.dtype.itemsize if is_float else 0


def is_written_out(node: Any) -> bool:
    """Decompositions cast too, but their nodes name the operator that they stand for."""
    return str(node.meta.get("original_aten")) in ("aten._to_copy.default", "aten.copy.default")


def is_autograd_passing_on(node: Any, reader: Any) -> bool:
    """Whether autograd narrows the result of one derivative, and another derivative reads it."""
    is_in_the_program = node.meta.get("source_fn_stack") or node.meta.get("torch_fn")
    return not is_in_the_program and node.meta.get("seq_nr") != reader.meta.get("seq_nr")


def readers(node: Any) -> Iterator[Any]:
    for user in node.users:
        if getattr(user.target, "is_view", False) or str(user.target) == "aten.clone.default":
            yield from readers(user)
        else:
            yield user


def is_explicit_rounding(node: Any) -> bool:
    position = SOURCES.get(str(getattr(node, "target", "")))
    if position is None or not width(node) == 2 < width(source := node.args[position]):
        return False

    def sees_the_error(reader: Any) -> bool:
        if is_autograd_passing_on(node, reader):
            return False
        if str(reader.target) == CAST:
            return width(reader) > 2 and is_written_out(reader)
        is_difference = str(reader.target) == "aten.sub.Tensor" and width(reader) > 2
        return is_difference or (reader.op != "output" and source in reader.all_input_nodes)

    return is_written_out(node) and any(map(sees_the_error, readers(node)))


patch.edit(
    "torch._inductor.fx_passes.joint_graph",
    "dtype1 in allowed and",
    "dtype1 in allowed and not _is_explicit_rounding(node.args[0]) and",
    within="pointless_convert",
    names={"_is_explicit_rounding": is_explicit_rounding},
)


@patch.after("torch._inductor.graph")
def round_in_the_kernel(module: ModuleType) -> None:
    import torch
    from torch._inductor.lowering import make_pointwise
    from torch._inductor.virtualized import ops

    def lowers_a_rounding(self: Any, target: Any, *rest: Any) -> bool:
        node = self.current_node
        return node is not None and target is node.target and is_explicit_rounding(node)

    @patch.wrap(module.GraphLowering, "call_function", when=lowers_a_rounding)
    def call_function(original: Any, /, self: Any, *args: Any) -> Any:
        narrowed = original(self, *args)
        half = narrowed.get_dtype()

        # A value must be rounded before its 16 bits can be read, in every back end.
        def through_its_bits(value: Any) -> Any:
            # 2.4 returns the bits as a float32. The last cast leads back to the kernel's own type.
            bits = ops.to_dtype(ops.to_dtype_bitcast(value, torch.int16, half), torch.int16)
            return ops.to_dtype(ops.to_dtype_bitcast(bits, half, torch.int16), half)

        return make_pointwise(through_its_bits)(narrowed)
