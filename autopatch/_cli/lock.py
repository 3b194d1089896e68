"""`autopatch lock`: write the set of patches for this environment, or compare with it."""

from __future__ import annotations

import os
import sys

from .. import _anchor
from .._base.atomic import write_atomically
from .._base.usage import UsageError
from .._catalogue import lockfile
from .._catalogue.hashes import content_hashes
from .._catalogue.lockfile import Locked
from .._inspect import survey
from .._inspect.surroundings import other_environment
from .._select import settings
from .._select.decide import decide_unread
from .._select.installed import find_copy
from .._select.record import Record
from .._select.selection import Selection
from .._select.settings import Settings
from .common import stdout_reserved
from .parser import Parser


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
    records = [record for selection in _select_all(None) for record in selection.records]
    for record in records:
        if record.state == "failed":
            print(f"{record.entry.id} is left out: {record.reason}", file=sys.stderr)
    locked = _lines(records)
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
    selections = _select_all(path)
    differences = [text for selection in selections for text in selection.lock_mismatches]
    differences += [
        f"{record.entry.id} is locked, but is {record.state}: {record.reason}"
        for selection in selections
        for record in selection.records
        if record.entry.id in locked
        and not record.selected
        and not record.is_barred
        and not _needs_line(record)
    ]
    for difference in differences:
        print(difference)
    if differences:
        print(f"{path} does not match. Review the changes, then run `autopatch lock` again.")
        return 1
    if not locked and (warning := other_environment()):
        raise UsageError(f"{path} is empty, and so proves nothing: {warning}")
    print(f"{path} matches this environment, {sys.prefix}.")
    return 0


def _select_all(lock: str | None) -> list[Selection]:
    with stdout_reserved():
        chosen = Settings()
        chosen.lock = lock
        return [Selection(name, find_copy(name), chosen) for name in survey.libraries(lock)]


def _lines(records: list[Record]) -> Locked:
    records = [record for record in records if _needs_line(record)]
    hashes = content_hashes(record.entry for record in records)
    return {
        record.entry.id: (record.version or lockfile.NO_VERSION, hashes[record.entry.id])
        for record in records
    }


def _needs_line(record: Record) -> bool:
    """Besides the selected patches, those whose file must run to show that they are not."""
    if record.selected or not (record.patch and record.copy):
        return record.selected
    return decide_unread(record.entry, record.copy, Settings()) is None
