"""A write that stops half way spoils an entry of the persistent compilation cache for good.

jax writes an entry under its final name, and never replaces one that exists. After a full disk or a
killed worker, every later run reads the stump, warns, and compiles again. A limit on the size of
files shows it.

The patch has jax write to a temporary file in the same folder, which is renamed once it is whole.
The size check, the lock and the eviction are still jax's own. A killed worker leaves a file named
`.partial-*`, which is never read; a cache with a size cap deletes it after an hour.

Entries that are already torn stay torn: delete them once. Remote caches (`gs://`), and file
systems that cannot rename, are written as before. One that cannot delete either, such as Mountpoint
for S3, keeps one empty file, `.partial-trial`.
"""

from __future__ import annotations

import errno
import os
import time

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")

PARTIAL_PREFIX = ".partial-"
ABANDONED_AFTER_SECONDS = 3600
UNSUPPORTED = (errno.ENOSYS, errno.EOPNOTSUPP, errno.EINVAL)


def write_whole(cache: Any, entry: Any, data: bytes) -> None:
    """`entry` is a path of pathlib or of etils, whichever jax uses here."""
    folder = str(cache.path)
    # In an object store, an entry appears whole or not at all.
    if not (os.path.isdir(folder) and can_rename(folder)):
        entry.write_bytes(data)
        return
    if cache.eviction_enabled:
        remove_abandoned_files(folder)
    partial = partial_name(folder)
    try:
        write_durably(partial, data)
        if cache.eviction_enabled and entry.name.endswith("-cache"):
            # Eviction fails on an entry that lacks this file. jax fills it in next.
            (cache.path / f"{entry.name.removesuffix('-cache')}-atime").write_bytes(b"")
        os.replace(partial, entry)
    finally:
        remove(partial)


def partial_name(folder: str) -> str:
    return os.path.join(folder, PARTIAL_PREFIX + os.urandom(12).hex())


def can_rename(folder: str) -> bool:
    """Tried on an empty file of a fixed name, the most that stays if nothing can be deleted."""
    trial, renamed = os.path.join(folder, f"{PARTIAL_PREFIX}trial"), partial_name(folder)
    try:
        open(trial, "xb").close()
    except FileExistsError:
        pass  # Another worker's, or an earlier run's. It serves as well.
    try:
        os.replace(trial, renamed)
    except FileNotFoundError:
        return True  # Another worker has just renamed it.
    except OSError:
        return False
    remove(renamed)
    return True


def write_durably(path: str, data: bytes) -> None:
    with open(path, "xb") as file:  # Not mkstemp: other users may share the cache.
        file.write(data)
        file.flush()
        try:
            os.fsync(file.fileno())
        except OSError as error:
            if error.errno not in UNSUPPORTED:
                raise


def remove_abandoned_files(folder: str) -> None:
    """Eviction counts only whole entries, so what killed workers left would outgrow the cap."""
    for name in os.listdir(folder):
        if name.startswith(PARTIAL_PREFIX):
            path = os.path.join(folder, name)
            try:
                age = time.time() - os.path.getmtime(path)
            except FileNotFoundError:
                continue  # Its writer has just renamed it.
            if age > ABANDONED_AFTER_SECONDS:
                remove(path)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except OSError:
        pass  # Renamed, or another user's. Either way it is no reason to fail a write.


MODULE, NAMES = "jax._src.lru_cache", {"_write_whole": write_whole}
patch.edit(
    MODULE,
    "cache_path.write_bytes(",
    "_write_whole(self, cache_path, ",
    "LRUCache.put",
    names=NAMES,
    fixed=(".replace(", ".rename("),
).otherwise(MODULE, "file.write_bytes(", "_write_whole(self, file, ", "LRUCache.put", names=NAMES)
