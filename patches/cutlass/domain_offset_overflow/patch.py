"""`cute.domain_offset` addresses the wrong memory once the element offset reaches 2**31.

A 32-bit coordinate is multiplied by a static or 32-bit stride in 32 bits, so the offset wraps
although the coordinate is valid.

The patch computes the offset in 64 bits for tensors in global or generic memory, and keeps what
is known of its divisibility, so the result has the same alignment. Shared memory, registers,
coordinate tensors and offsets that are known at compile time are left alone. Indexing and slicing
do not go through `domain_offset`, and are not changed.

It is opt-in, because it changes the code and the register use of kernels that were correct.
4.2 has the fault too, but its compiler fails on any 64-bit pointer offset, so it is not patched.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import user_ops

patch = Patch(
    kind="wrong-result",
    affects=">=4.3",
    upstream="https://github.com/NVIDIA/cutlass/issues/3604",
    distribution="nvidia-cutlass-dsl",
    opt_in=True,
)


@patch.probe
def takes_the_coordinate_as_given(module: ModuleType) -> bool:
    return patch.finds(module, "domain_offset", faulty="crd2idx", fixed="Int64")


@patch.after("cutlass.cute.tensor")
def fix(module: ModuleType) -> None:
    @user_ops.wrap_op(patch, module, module, "domain_offset")
    def domain_offset(original: Callable[..., Any], coord: Any, tensor: Any, **where: Any) -> Any:
        pointer = getattr(tensor, "iterator", None)
        offset = None
        if isinstance(pointer, module.Pointer) and pointer.memspace.name in ("gmem", "generic"):
            offset = _wide_offset(coord, tensor.layout, where)
        if offset is None:
            return original(coord, tensor, **where)
        # Not the original with a wide coordinate: a cast drops the coordinate's divisibility.
        return module.make_tensor(pointer + offset, tensor.layout, **where)

    patch.watch(module, "domain_offset", when=_can_wrap)


def _can_wrap(coord: Any, tensor: Any, **_where: Any) -> bool:
    """Whether a 32-bit coordinate meets a tensor that is known to span 2**31 elements."""
    from cutlass.cute import core

    layout = getattr(tensor, "layout", None)
    if not isinstance(layout, core.Layout) or not core.is_static(layout):
        return False
    shape, stride = (core.flatten_to_tuple(part) for part in (layout.shape, layout.stride))
    if not all(isinstance(step, int) for step in stride):
        return False
    span = sum((size - 1) * abs(step) for size, step in zip(shape, stride, strict=True))
    return span >= 2**31 and any(map(_is_narrow, core.flatten_to_tuple(coord)))


def _wide_offset(coord: Any, layout: Any, where: dict[str, Any]) -> Any:
    """The offset of `coord` in 64 bits, or None if none of its terms is computed in fewer."""
    from cutlass.cute import core

    offset = core.crd2idx(coord, layout, **where)
    if isinstance(offset, (int, tuple)):
        return None
    is_plain = not isinstance(layout, core.ComposedLayout)
    # Each term is as wide as its own factors, whatever the width of the sum.
    factors = core.flatten_to_tuple((coord, layout.stride if is_plain else 0, offset))
    if not any(map(_is_narrow, factors)):
        return None
    if is_plain:
        layout = core.make_layout(_widen(layout.shape), stride=_widen(layout.stride), **where)
    wide = core.crd2idx(_widen(coord), layout, **where)
    divisor = abs(core.get_divisibility(offset))
    return core.assume(wide, divby=divisor, **where) if divisor > 1 else wide


def _widen(value: Any) -> Any:
    from cutlass import Int64, Uint64

    if isinstance(value, tuple):
        return tuple(map(_widen, value))
    if not _is_narrow(value):
        return value
    return Int64(Uint64(value) if getattr(value, "signed", None) is False else value)


def _is_narrow(value: Any) -> bool:
    """Whether `value` is a run-time integer, typed or bare, of fewer than 64 bits."""
    width = getattr(value, "width", None) or getattr(getattr(value, "type", None), "width", 64)
    return bool(width < 64)
