"""A write that stops half way spoils an entry of the persistent compilation cache for good.

jax writes an entry under its final name, and never replaces one that exists. After a full disk or
a killed worker, every later run reads the stump, warns, and compiles again.

The patch has jax write to a temporary file in the same folder, which is renamed once it is whole.
The size check, the lock and the eviction are still jax's own. A killed worker leaves a file named
`.partial-*`, which is never read; a cache with a size cap deletes it after an hour.

Entries that are already torn stay torn: delete them once. Remote caches (`gs://`), and file
systems that cannot rename, are written as before.
"""

from __future__ import annotations

import errno
import os
import time
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing

patch = Patch(kind="wrong-result", affects=">=0.5", tested="0.12.1")

PARTIAL_PREFIX = ".partial-"
ABANDONED_AFTER_SECONDS = 3600


@patch.probe
def writes_to_the_final_name(module: ModuleType) -> bool:
    code = probing.code_of(patch, getattr(module, "LRUCache", None), "put")
    return "cache_path.write_bytes(" in code and "replace(" not in code and "rename(" not in code


@patch.after("jax._src.lru_cache")
def write_then_rename(module: ModuleType) -> None:
    entry_suffix, access_suffix = module._CACHE_SUFFIX, module._ATIME_SUFFIX

    @patch.wrap(module.LRUCache, "put")
    def put(original: Any, /, self: Any, key: str, *args: Any, **kwargs: Any) -> Any:
        import copy

        if not os.path.isdir(self.path):  # Remote: an object appears whole or not at all.
            return original(self, key, *args, **kwargs)
        access_time = None
        if self.eviction_enabled:
            access_time = self.path / f"{key}{access_suffix}"
            remove_abandoned_files(self.path)
        name = f"{key}{entry_suffix}"
        # Other threads use the cache meanwhile. The copy shares its lock.
        cache = copy.copy(self)
        cache.path = Folder(self.path, name, Entry(self.path / name, access_time))
        return original(cache, key, *args, **kwargs)


class PathStandIn:
    """Acts as a path of pathlib or of etils, whichever jax uses here."""

    def __init__(self, path: Any) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        return getattr(self._path, name)

    def __fspath__(self) -> str:
        return str(self._path)


class Folder(PathStandIn):
    """The cache's folder, in which one name leads to `entry`."""

    def __init__(self, path: Any, name: str, entry: Entry) -> None:
        super().__init__(path)
        self._name, self._entry = name, entry

    def __truediv__(self, name: str) -> Any:
        return self._entry if name == self._name else self._path / name


class Entry(PathStandIn):
    """An entry's file, which appears whole or not at all."""

    def __init__(self, path: Any, access_time: Any) -> None:
        super().__init__(path)
        self._access_time = access_time

    def write_bytes(self, data: bytes) -> None:
        partial = os.path.join(os.path.dirname(self), PARTIAL_PREFIX + os.urandom(12).hex())
        try:
            with open(partial, "xb") as file:  # Not mkstemp: other users may share the cache.
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if self._access_time is not None:
                # Eviction fails on an entry that lacks this file. jax fills it in next.
                self._access_time.write_bytes(b"")
            os.replace(partial, self)
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.EOPNOTSUPP, errno.EINVAL):
                raise
            self._path.write_bytes(data)  # A mounted object store, with no rename or no fsync.
        finally:
            remove(partial)


def remove_abandoned_files(folder: Any) -> None:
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
