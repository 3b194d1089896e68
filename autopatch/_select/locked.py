"""Selection under a lock: a patch file that the lock does not vouch for is never run."""

from __future__ import annotations

from .._catalogue import lockfile
from .._catalogue.hashes import content_hashes
from .decide import decide, decide_unread
from .record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._catalogue.entries import Entry
    from .installed import Copy
    from .settings import Settings


def decide_under_lock(
    library: str, copy: Copy | None, entries: list[Entry], settings: Settings
) -> tuple[list[Record], list[str]]:
    """The records, and how they differ from the lock."""
    path = settings.lock or ""
    records: list[Record] = []
    mismatches: list[str] = []
    try:
        lock = lockfile.read(path)
    except lockfile.LockError as error:
        problem = f"{error}, so no patch is applied"
        for entry in entries:
            idle = decide_unread(entry, copy, settings)
            records.append(idle or _barred(entry, copy, problem))
        return records, [problem]

    locked = {name: line for name, line in lock.patches.items() if name.startswith(f"{library}.")}
    hashes = content_hashes((entry for entry in entries if entry.id in locked), lock.format)
    for entry in entries:
        is_locked = entry.id in locked
        idle = decide_unread(entry, copy, settings)
        is_off = bool(idle and idle.state in ("absent", "disabled") and not idle.awaits_opt_in)
        if is_locked and locked[entry.id][1] == hashes[entry.id]:
            record = decide(entry, copy, settings)
        elif idle and (is_off or not is_locked):
            record = idle
        else:
            change = "has changed since it was locked" if is_locked else "is not locked"
            record = _barred(entry, copy, f"it {change} in {path}")
            mismatches.append(f"{entry.id} {change}, and is not applied")
        records.append(record)

        if is_locked and (copy is None or (record.declaration and not is_off)):
            before = locked[entry.id][0]
            now = (record.version or lockfile.NO_VERSION) if copy else "not installed"
            moved = f"{library} was {before} when it was locked, and is {now}"
            if before != now and moved not in mismatches:
                mismatches.append(moved)
    mismatches.extend(f"{name} is locked, but is gone" for name in locked if name not in hashes)
    return records, mismatches


def _barred(entry: Entry, copy: Copy | None, reason: str) -> Record:
    record = Record(entry, copy).settle("disabled", reason)
    record.is_barred = True
    return record
