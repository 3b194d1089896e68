"""`cute.domain_offset` addresses the wrong memory once the element offset reaches 2**31.

A 32-bit coordinate is multiplied by a static or 32-bit stride in 32 bits, so the offset wraps
although the coordinate is valid.

The patch computes the offset in 64 bits for tensors in global or generic memory, and keeps what
is known of its divisibility, so the result has the same alignment. A tensor whose static layout
spans fewer than 2**31 elements keeps its code, and so do shared memory, registers, coordinate
tensors and offsets that are known at compile time. Indexing and slicing do not go through
`domain_offset`, and are not changed.

The compiler of 4.2 fails on 64-bit coordinates, so there the address is computed as an integer.
That leaves out composed layouts, and elements of less than a byte.
"""

from __future__ import annotations

from autopatch import Patch

from .. import user_ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=4.2",
    upstream="https://github.com/NVIDIA/cutlass/issues/3604",
    distribution="nvidia-cutlass-dsl",
)


def _defines_it(module: ModuleType) -> bool:
    """It moved out of core in 4.3."""
    return getattr(vars(module).get("domain_offset"), "__module__", None) == module.__name__


@patch.probe
def takes_the_coordinate_as_given(module: ModuleType) -> bool:
    owner = module if _defines_it(module) else "cutlass.cute.tensor"
    return patch.finds(owner, "domain_offset", faulty="crd2idx", fixed="Int64")


@patch.after("cutlass.cute.tensor", "cutlass.cute.core")
def fix(module: ModuleType) -> None:
    if not _defines_it(module):
        return
    move = _moved if module.__name__ == "cutlass.cute.tensor" else _moved_as_an_integer

    @user_ops.wrap_op(patch, module, module, "domain_offset")
    def domain_offset(original: Callable[..., Any], coord: Any, tensor: Any, **where: Any) -> Any:
        pointer, moved = getattr(tensor, "iterator", None), None
        if isinstance(pointer, module.Pointer) and pointer.memspace.name in ("gmem", "generic"):
            moved = move(pointer, coord, tensor.layout, where)
        if moved is None:
            return original(coord, tensor, **where)
        # Not the original with a wide coordinate: a cast drops the coordinate's divisibility.
        return module.make_tensor(moved, tensor.layout, **where)

    patch.watch(module, "domain_offset", when=_can_wrap)


def _static_span(layout: Any) -> int | None:
    """The largest distance between two elements, if that is known at compile time."""
    from cutlass.cute import core

    if not isinstance(layout, core.Layout):
        return None
    shape, stride = (core.flatten_to_tuple(part) for part in (layout.shape, layout.stride))
    if not all(isinstance(number, int) for number in (*shape, *stride)):
        return None
    return int(sum((size - 1) * abs(step) for size, step in zip(shape, stride, strict=True)))


def _can_wrap(coord: Any, tensor: Any, **_where: Any) -> bool:
    """Whether a 32-bit coordinate meets a tensor that is known to span 2**31 elements."""
    from cutlass.cute import core

    span = _static_span(getattr(tensor, "layout", None)) or 0
    return span >= 2**31 and any(map(_is_narrow, core.flatten_to_tuple(coord)))


def _narrow_offset(coord: Any, layout: Any, where: dict[str, Any]) -> Any:
    """The offset as the DSL computes it, or None if that cannot overflow."""
    from cutlass.cute import core

    span = _static_span(layout)
    if span is not None and span < 2**31:
        return None
    offset = core.crd2idx(coord, layout, **where)
    if isinstance(offset, (int, tuple)):
        return None
    stride = 0 if isinstance(layout, core.ComposedLayout) else layout.stride
    # Each term is as wide as its own factors, whatever the width of the sum.
    return offset if any(map(_is_narrow, core.flatten_to_tuple((coord, stride, offset)))) else None


def _moved(pointer: Any, coord: Any, layout: Any, where: dict[str, Any]) -> Any:
    from cutlass.cute import core

    offset = _narrow_offset(coord, layout, where)
    if offset is None:
        return None
    if not isinstance(layout, core.ComposedLayout):
        layout = core.make_layout(_widen(layout.shape), stride=_widen(layout.stride), **where)
    wide = core.crd2idx(_widen(coord), layout, **where)
    divisor = abs(core.get_divisibility(offset))
    return pointer + (core.assume(wide, divby=divisor, **where) if divisor > 1 else wide)


def _moved_as_an_integer(pointer: Any, coord: Any, layout: Any, where: dict[str, Any]) -> Any:
    from cutlass.cute import core

    is_served = pointer.dtype.width % 8 == 0 and not isinstance(layout, core.ComposedLayout)
    offset = _narrow_offset(coord, layout, where) if is_served else None
    if offset is None:
        return None
    elements = _inner_product(_widen(coord), _widen(layout.shape), _widen(layout.stride))
    address = pointer.toint(**where) + elements * (pointer.dtype.width // 8)
    alignment = (pointer + offset).alignment
    return core.make_ptr(pointer.dtype, address, pointer.memspace, assumed_align=alignment, **where)


def _inner_product(coord: Any, shape: Any, stride: Any) -> Any:
    """One number for several modes counts through them, the first one fastest."""
    from cutlass import Int64
    from cutlass.cute import core

    if coord is None:
        return Int64(0)
    if isinstance(coord, tuple):
        return sum(map(_inner_product, coord, shape, stride), Int64(0))
    *leading, (_, last_step) = zip(*map(core.flatten_to_tuple, (shape, stride)), strict=True)
    rest, total = Int64(coord), Int64(0)
    for size, step in leading:
        rest, total = rest // Int64(size), total + rest % Int64(size) * Int64(step)
    return total + rest * Int64(last_step)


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
