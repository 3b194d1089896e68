"""The types and values of arguments. No test here adds to a trace, or fails on a tracer."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The bits of precision of each type.
HALF_PRECISION = {"bfloat16": 8, "float16": 11}


def type_name(argument: object) -> str:
    """The name of an array's element type, and "" for anything else."""
    return str(getattr(argument, "dtype", ""))


def is_half_precision(argument: object) -> bool:
    return type_name(argument) in HALF_PRECISION


def is_narrow_integer(argument: object) -> bool:
    return type_name(argument) in ("int8", "int16", "uint8", "uint16")


def at_least_float32(array: Any) -> Any:
    return array.astype("float32") if is_half_precision(array) else array


def widened(index: Any) -> Any:
    return index.astype("int32") if is_narrow_integer(index) else index


def is_differentiated(argument: object) -> bool:
    return type(argument).__name__ in ("JVPTracer", "LinearizeTracer")


def values(argument: Any) -> Any:
    """A number or an array as a NumPy array, or None where that is unknown, as under `jit`."""
    import numpy as np
    from jax._src import array, core

    while is_differentiated(argument):
        argument = argument.primal
    if isinstance(argument, core.Tracer):
        return None
    if isinstance(argument, array.ArrayImpl):
        readable = argument.is_fully_addressable and not argument.is_deleted()
        return np.asarray(argument) if readable else None
    return (
        np.asarray(argument) if isinstance(argument, (int, float, np.generic, np.ndarray)) else None
    )


def floats(argument: Any) -> Any:
    """The `values` of a real floating-point argument in double precision, and else None."""
    known = values(argument)
    return known.astype(float) if "float" in type_name(known) else None
