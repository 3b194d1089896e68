"""The checks that a draft must pass before it is stored, whichever command made it."""

from __future__ import annotations

from typing import NamedTuple

from .._base.report import Conflict, UsageError, first_few
from .._edit.diff import MAX_BYTES, MAX_LINES, render
from .._edit.source import Draft
from .._select.record import Record
from .names import missing_names
from .stack import Stack


class LacksNames(UsageError):
    """A draft uses what the installed release does not have."""


class Checked(NamedTuple):
    """`diff` is empty if nothing changes. `notes` are what the user should know of it."""

    diff: str
    notes: list[str]


def checked(draft: Draft, stack: Stack, record: Record | None = None) -> Checked:
    """`record` is the patch whose place the draft takes. Raises UsageError."""
    try:
        draft.compile()
        diff = render(draft)
        if len(diff.encode()) > MAX_BYTES or diff.count("\n") > MAX_LINES:
            raise UsageError("the result is larger than a stored diff may be")
    except Conflict as conflict:
        raise UsageError(str(conflict)) from None
    except UnicodeError:
        raise UsageError("the diff is not UTF-8; save it as such") from None
    missing = missing_names(draft) if diff else []
    if certain := [str(each) for each in missing if each.certain]:
        raise LacksNames(f"{first_few(certain, '; ', 20)}, which {stack.target} would not have")
    notes = [f"Check that {each} rightly: {stack.target} defines it nowhere." for each in missing]
    for other, why in stack.knocked_out(draft, record).items() if diff else ():
        if not other.entry.is_built_in:
            raise UsageError(f"with it, your patch {other.entry.id} would fail: {why}")
        notes.append(
            f"The built-in patch {other.entry.id} no longer fits. If this one covers its bug, add"
            " it to `disable` in autopatch.toml."
        )
    return Checked(diff, notes)
