"""The line of the user's own code that a call comes from."""

from __future__ import annotations

import os
import sys

from .. import __path__ as _own_folders
from .._base import disk
from .._catalogue import entries
from . import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

# A compiler that interprets the user's code has that code's frames, and Python does not.
traced_stacks: list[Callable[[], Iterable[tuple[str, int]]]] = []


def users_line() -> str | None:
    """Innermost first. A program that is itself installed is taken where nothing else is found."""
    lines = [line for stack in traced_stacks for line in stack()]
    frame: Any = sys._getframe(1)
    while frame:
        lines.append((frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back
    copies = [each.copy for each in state.selections.copy().values() if each.copy]
    not_theirs = (
        *(f"{folder}{disk.SEP}" for folder in (*_own_folders, *entries.sources())),
        *(root + disk.SEP * disk.is_folder(root) for copy in copies for root in copy.roots),
        *("<frozen", "<autopatch", "<eval_with_key>"),
    )
    standard = disk.parent(os.__file__) + disk.SEP
    outside = [line for line in lines if not line[0].startswith(not_theirs)]
    installed = [line for line in outside if f"-packages{disk.SEP}" in line[0]]
    own = [line for line in outside if line not in installed and not line[0].startswith(standard)]
    # Generated functions, such as a dataclass's, are in "<string>" too.
    files = [line for line in own if not line[0].startswith("<") and "/bin/" not in line[0]]
    return next((f"{path}:{number}" for path, number in (*files, *own, *installed)), None)
