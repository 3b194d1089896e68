"""Selection under a lock: a patch file that the lock does not vouch for is never run."""

from __future__ import annotations

from .._catalogue import lockfile as _lockfile
from .._catalogue.entries import Entry
from .._catalogue.hashes import content_hashes
from .decide import Selection, decide, judge
from .installed import Copy
from .record import Record
from .settings import Settings


def select_under_lock(
    library: str, copy: Copy | None, entries: list[Entry], settings: Settings, path: str
) -> Selection:
    selection = Selection(library, copy, [])
    mismatches = selection.lock_mismatches
    unreadable = False
    try:
        locked = _lockfile.read(path)
    except _lockfile.LockError as error:
        locked, unreadable = {}, True
        mismatches.append(f"{error}, so no patch is applied")

    locked = {name: line for name, line in locked.items() if name.partition(".")[0] == library}
    hashes = content_hashes(entry for entry in entries if entry.id in locked)
    for entry in entries:
        if copy is None or settings.disable.match(entry.id):
            record = decide(entry, copy, settings)
        elif unreadable:
            record = Record(entry, copy).settle("disabled", mismatches[0])
        elif entry.id in locked and locked[entry.id][1] == hashes[entry.id]:
            record = decide(entry, copy, settings)
        elif entry.id not in locked and (idle := judge_unread(entry, copy, settings)):
            record = idle
        else:
            change = "has changed since it was locked" if entry.id in locked else "is not locked"
            record = Record(entry, copy).settle("disabled", f"it {change} in {path}")
            record.is_barred = True
            mismatches.append(f"{entry.id} {change}, and is not applied")
        selection.records.append(record)

        if entry.id in locked and (copy is None or record.patch):
            before = locked[entry.id][0]
            now = (record.version or _lockfile.NO_VERSION) if copy else "not installed"
            moved = f"{library} was {before} when it was locked, and is {now}"
            if before != now and moved not in mismatches:
                mismatches.append(moved)
    mismatches.extend(f"{name} is locked, but is gone" for name in locked if name not in hashes)
    return selection


def judge_unread(entry: Entry, copy: Copy, settings: Settings) -> Record | None:
    """The record of a patch whose text alone shows that it is not selected. It needs no line."""
    from .._catalogue.declared import declaration

    patch = declaration(entry)
    record = patch and judge(Record(entry, copy), patch, copy, settings)
    return record if record and not record.selected else None
