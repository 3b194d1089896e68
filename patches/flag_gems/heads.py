"""Heads of any width, for attention kernels whose tiles are one power of two wide."""

from __future__ import annotations

from typing import Any

NARROWEST = 16


def tile_width(query: Any, value: Any) -> int:
    widest: int = max(query.shape[-1], value.shape[-1], NARROWEST)
    return 1 << (widest - 1).bit_length()


def padded(tensor: Any, width: int) -> Any:
    """Zeros add nothing to a score, and give zeros in the result."""
    if tensor.shape[-1] == width:
        return tensor
    wide = tensor.new_zeros(*tensor.shape[:-1], width)
    wide[..., : tensor.shape[-1]] = tensor
    return wide


def scale_of(query: Any, given: float | None) -> float:
    """The default depends on the width before padding."""
    return float(query.shape[-1] ** -0.5) if given is None else given
