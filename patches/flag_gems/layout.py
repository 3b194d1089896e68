"""Questions about where a tensor's elements lie, and copies that move them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch import Tensor


def is_dense(tensor: Tensor) -> bool:
    """Whether the elements fill one run of memory, in any order, as a flat kernel assumes."""
    if tensor.is_contiguous():
        return True
    strides = tensor.stride()
    if len(strides) == 2 and strides == (1, tensor.shape[0]):
        return True  # A transposed matrix, which is too common for the loop.
    span = 1
    for stride, size in sorted(zip(strides, tensor.shape, strict=True)):
        if size != 1 and stride != span:
            return False
        span *= size
    return True


def same_order(x: Tensor, y: Tensor) -> bool:
    """Whether two tensors of one shape keep each element at the same offset."""
    steps = zip(x.shape, x.stride(), y.stride(), strict=True)
    return all(size == 1 or x_step == y_step for size, x_step, y_step in steps)


def row_major_copy(tensor: Tensor) -> Tensor:
    """A copy in newly allocated, and therefore aligned, memory.

    `contiguous()` would return a tensor at an odd address, or with an odd stride along a
    dimension of one element, as it is.
    """
    return store(tensor.new_empty(tensor.shape), tensor)


def store(target: Tensor, values: Tensor) -> Tensor:
    """Write to `target` unseen by autograd, as the kernel that this stands in for does."""
    target.detach().copy_(values.detach())
    return target


def spread(element: Tensor, target: Tensor) -> Tensor:
    """Write one value everywhere. `copy_` refuses an expanded target, so name each place once."""
    once = tuple(slice(1) if stride == 0 else slice(None) for stride in target.stride())
    store(target[once], element)
    return target


def is_scattered(tensor: Tensor | None) -> bool:
    """Whether there is a tensor, and it is not in row-major order."""
    return tensor is not None and not tensor.is_contiguous()


def has_gaps(tensor: Tensor) -> bool:
    """Whether its first `numel()` places in memory are not just its elements, each one once."""
    return not (tensor.is_contiguous() or is_dense(tensor))
