"""A failed search for the runtime library logs a "Logging error" traceback, not the reason.

`cutlass.jax.find_cute_dsl_runtime_library` passes the exception as an argument to a debug message
that has no placeholder for it, so the record cannot be formatted.

The patch adds a filter to the `cutlass.jax.ffi` logger that gives this one message its placeholder.
Every other record passes unchanged.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from autopatch import CannotTell, Patch

if TYPE_CHECKING:
    from logging import LogRecord
    from types import ModuleType

patch = Patch(
    kind="compat",
    affects=">=4.4,<4.5",
    distribution="nvidia-cutlass-dsl",
)

MALFORMED = "Failed to locate libraries due to an exception:"


@patch.probe
def has_malformed_message(ffi: ModuleType) -> bool:
    """The fixed search has the exception in the text, and passes it as `exc_info`."""
    cached_search = getattr(ffi, "find_cute_dsl_runtime_library", None)
    code = getattr(getattr(cached_search, "__wrapped__", None), "__code__", None)
    constants = code.co_consts if code else ()
    if MALFORMED in constants or ("exc_info",) in constants:
        return MALFORMED in constants
    raise CannotTell("the search logs neither the malformed message nor the fixed one")


@patch.after("cutlass.jax.ffi")
def filter_the_message(ffi: ModuleType) -> None:
    ffi.logger.addFilter(add_placeholder)
    patch.on_undo(lambda: ffi.logger.removeFilter(add_placeholder))


def add_placeholder(record: LogRecord) -> bool:
    if isinstance(record.msg, str) and record.msg == MALFORMED and record.args:
        record.msg += " %s"
    return True
