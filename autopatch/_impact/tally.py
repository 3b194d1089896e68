"""One process's counts under `autopatch impact`, kept on disk as they change.

A process may be killed at any moment, so nothing waits for its exit: counts live in a mapped file,
and each rare event is appended to another as a line of JSON.
"""

from __future__ import annotations

import json
import mmap
import os
import sys
import time

from .. import __path__ as _own_folders
from .._base import disk
from .._base.report import describe, warn
from .._catalogue import entries
from .._select.selection import in_force
from . import COUNTERS, GUARD, IMPACT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_MOST_PATCHES = 8192
_system = disk.system
_folder = os.environ.get(IMPACT, "")
_places: dict[str, int] = {}
_numbers = iter(range(_MOST_PATCHES))
_met: set[tuple[str, int, str]] = set()
_counts: Any = None
_events = ""
# A compiler that interprets the user's code has that code's frames, and Python does not.
traced_stacks: list[Callable[[], Iterable[tuple[str, int]]]] = []


def start() -> None:
    """Make this process's files. A forked child makes its own."""
    global _counts, _events
    stem = f"{_folder}/{_system.getpid()}-{_system.urandom(6).hex()}"
    size = _MOST_PATCHES * COUNTERS * 8
    _events = f"{stem}.events"
    try:
        file = _system.open(f"{stem}.counts", os.O_RDWR | os.O_CREAT, 0o600)
        _system.ftruncate(file, size)
        _counts = memoryview(mmap.mmap(file, size)).cast("Q")
        _system.close(file)
    except OSError as error:
        _counts = [0] * (size // 8)
        warn(f"this process is left out of the report of `impact`: {describe(error)}")
    tell("process", "", places=_places)


def tell(event: str, patch_id: str, **facts: object) -> None:
    line = json.dumps({"event": event, "id": patch_id, "time": time.time(), **facts})
    try:
        # The file is opened each time, since a daemon closes the descriptors that it did not open.
        file = _system.open(_events, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        _system.write(file, f"{line}\n".encode())
        _system.close(file)
    except OSError:
        return  # The command has ended, and this process has outlived it.


def enrol(patch_id: str, **facts: object) -> None:
    _places.setdefault(patch_id, next(_numbers, 0) * COUNTERS)
    tell("patch", patch_id, places={patch_id: _places[patch_id]}, **facts)


def count(patch_id: str, counter: int) -> bool:
    """Its arguments are constants, so that a compiler can call it while it traces."""
    _counts[_places[patch_id] + counter] += 1
    if counter & GUARD:
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
        if (patch_id, counter, test) not in _met:
            _met.add((patch_id, counter, test))
            tell("met", patch_id, counter=counter, place=_users_line(), test=test)
    return True


def _users_line() -> str | None:
    """The innermost line of the user's own code in the stack, or else of an installed program."""
    lines = [line for stack in traced_stacks for line in stack()]
    frame: Any = sys._getframe(1)
    while frame:
        lines.append((frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back
    copies = [each.copy for each in in_force.copy().values() if each.copy]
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


start()
if hasattr(_system, "register_at_fork"):
    _system.register_at_fork(after_in_child=start)
