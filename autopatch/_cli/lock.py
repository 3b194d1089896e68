"""`autopatch lock`: write the set of patches for this environment, or compare with it."""

from __future__ import annotations

import os
import sys

from .. import _anchor
from .._base.atomic import write_atomically
from .._base.report import UsageError
from .._catalogue import described, lockfile
from .._catalogue.hashes import content_hashes
from .._catalogue.lockfile import Locked
from .._inspect import survey
from .._inspect.surroundings import other_environment
from .._select import settings
from .._select.installed import find_copy
from .._select.record import NOT_LOCKED, Record
from .._select.selection import Selection
from .._select.settings import Settings
from . import terminal
from .common import stdout_reserved
from .parser import Parser

_MOST_LINES = 200


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch lock", description="Lock this environment's patches.")
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="default: the `lock` of autopatch.toml, or autopatch.lock",
    )
    parser.add_argument("--check", action="store_true", help="compare; exit 1 if they differ")
    options = parser.parse_args(argv)
    teams = [file.lock for file in Settings().files if file.lock]
    path = options.file or (teams[-1] if teams else "autopatch.lock")
    return _check(path) if options.check else _write(path)


def _write(path: str) -> int:
    if settings.is_on("AUTOPATCH_DISABLE"):
        raise UsageError("AUTOPATCH_DISABLE turns every patch off, so the lock would be empty")
    _refuse_foreign_file(path)
    found = _select_all(None)
    if failures := _failures(found):
        print(*failures, f"{path} is not written. Mend or disable what failed.", sep="\n")
        return 1
    locked = _lines(found)
    if not locked and (warning := other_environment()):
        raise UsageError(f"the lock would be empty: {warning}")
    try:
        if os.path.basename(os.path.dirname(path)) == "autopatch.d":
            os.makedirs(os.path.dirname(path), exist_ok=True)
        write_atomically(path, lockfile.render(locked))
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    print(
        f"Locked {len(locked)} patch{'' if len(locked) == 1 else 'es'} of {sys.executable} in"
        f" {path}."
    )
    if Settings().lock != _anchor(path):
        print(f"To enforce it, set AUTOPATCH_LOCK={_anchor(path)}, or `lock` in autopatch.toml.")
    return 0


def _refuse_foreign_file(path: str) -> None:
    """`check` takes a uv.lock or a requirements file, and the two commands are easily mixed up."""
    is_ours = "autopatch" in os.path.basename(path) or _anchor(path) == Settings().lock
    if not is_ours and os.path.isfile(path) and os.path.getsize(path):
        try:
            lockfile.read(path)
        except lockfile.LockError:
            raise UsageError(f"{path} exists and is not an autopatch lock; it is kept") from None


def _check(path: str) -> int:
    try:
        locked = lockfile.read(path).patches
    except lockfile.LockError as error:
        raise UsageError(str(error)) from None
    # Judged under the lock itself, so that checking runs no patch file that is not locked.
    found = _select_all(path)
    differences = found.lock_mismatches() + [
        f"{record.entry.id} is locked, but is {record.state}: {record.message()}"
        for selection in found.selections
        for record in selection.records
        if record.entry.id in locked and record.reason is not NOT_LOCKED
        if record.state != "failed" and not _needs_line(record, selection)
    ]
    failures = _failures(found)
    entries = {record.entry.id: record.entry for record in found.records}
    for line in [*differences, *failures][:_MOST_LINES]:
        print(line)
        if entry := entries.get(line.partition(" ")[0]):
            print(f"    {terminal.fitted(described.title(entry.text), 4)}\n    {entry.folder}")
    if differences:
        print(f"{path} does not match. Read those folders, or `autopatch explain ID`.")
        print("Then run `autopatch lock` again.")
    if differences or failures:
        return 1
    if not locked and (warning := other_environment()):
        raise UsageError(f"{path} is empty, and so proves nothing: {warning}")
    print(f"{path} matches this environment, {sys.prefix}.")
    return 0


def _select_all(lock: str | None) -> survey.Survey:
    with stdout_reserved():
        chosen = Settings()
        chosen.lock = lock
        libraries = survey.libraries(lock)
        return survey.Survey([Selection(name, find_copy(name), chosen) for name in libraries])


def _failures(found: survey.Survey) -> list[str]:
    outlooks = {record.entry.id: found.outlook(record) for record in found.records}
    return [f"{name} failed: {why}" for name, (r, why) in outlooks.items() if r.state == "failed"]


def _lines(found: survey.Survey) -> Locked:
    records = [r for each in found.selections for r in each.records if _needs_line(r, each)]
    hashes = content_hashes(record.entry for record in records)
    return {
        record.entry.id: (record.version or lockfile.NO_VERSION, hashes[record.entry.id])
        for record in records
    }


def _needs_line(record: Record, selection: Selection) -> bool:
    """A selected patch needs one, and so does one whose file must run to show that it is not."""
    has_run = record.patch and selection.decide_by_text(record.entry).state == "pending"
    return record.selected or bool(has_run)
