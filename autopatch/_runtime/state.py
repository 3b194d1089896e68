"""What the engine knows in this process.

No lock guards it: one held while a patch imports something could deadlock, and would stay locked
in a forked child. Where two threads race, `setdefault` picks the winner.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._select.record import Record
    from .._select.selection import Selection

selections: dict[str, Selection] = {}
callbacks: dict[str, list[Callable[[Any], object]]] = {}
# Modules that we have seen being made: those whose body has yet to start, and to end.
unstarted: set[str] = set()
unfinished: set[str] = set()
# The kind of each hook, with each of its targets. It saves asking every patch about every module.
awaited: set[tuple[str, str]] = set()
# For each file that a patch may edit, its module's full name. It may be imported under another.
edited_files: dict[str, str] = {}
new_modules: set[str] = set()  # that a patch may edit, and that have no file


def active_records() -> list[Record]:
    """By patch id, so that the lowest is innermost."""
    records: list[Record] = []
    for _, selection in sorted(selections.copy().items()):
        records += selection.active
    return records
