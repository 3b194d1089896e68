"""The one exception of `pack`, and how the system's errors become it."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager


class PackError(Exception):
    """Bad input, nothing to pack, or output that can't be written. The message is for the user."""


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Report an `OSError` as "cannot <action>: <cause>"."""
    try:
        yield
    except OSError as error:
        raise PackError(f"cannot {action}: {error.strerror or error}") from error


def stat_input(path: str) -> os.stat_result:
    """Refuse all but a regular file before it is opened, as opening a pipe can block for ever."""
    with explained(f"read {path}"):
        status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise PackError(f"cannot read {path}: not a regular file")
    return status
