"""The exit statuses of a reproducer. It tells nothing about patches, so it cannot sway a result."""

from __future__ import annotations

import sys
from collections.abc import Callable


def run(find_fault: Callable[[], object]) -> None:
    """Exit 1 if `find_fault()` returns what was wrong, and 77 if it raises."""
    try:
        fault = find_fault()
    except Exception as error:
        print(f"cannot tell: {error!r}")
        sys.exit(77)
    if fault:
        print(fault)
        sys.exit(1)
