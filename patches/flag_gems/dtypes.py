"""Questions about dtypes that need no import of torch."""

from __future__ import annotations

from typing import Any

NARROW = "uint8", "int8", "int16", "int32"
HALVES = "float16", "bfloat16"


class _Names(dict[Any, str]):
    def __missing__(self, dtype: Any) -> str:
        return self.setdefault(dtype, str(dtype).removeprefix("torch."))


# "float32" for torch.float32. Guards ask at every call, so it is one look-up.
name = _Names().__getitem__


def is_integral(x: Any) -> bool:
    """Whether a tensor holds integers or bools."""
    return not (x.is_floating_point() or x.is_complex())


def is_bool(x: Any) -> bool:
    return name(x.dtype) == "bool"


def is_half(x: Any) -> bool:
    """Whether a tensor holds 16-bit floats. A Python number does not."""
    return name(getattr(x, "dtype", None)) in HALVES


def is_integer_type(dtype: Any) -> bool:
    return dtype is not None and not (dtype.is_floating_point or dtype.is_complex)


def any_float(start: Any, end: Any, step: Any) -> bool:
    return isinstance(start, float) or isinstance(end, float) or isinstance(step, float)


def has_nan(x: Any) -> bool:
    """It waits for the device, so it is a question only for `autopatch impact`."""
    return bool(x.is_floating_point() and x.numel() and x.isnan().any())
