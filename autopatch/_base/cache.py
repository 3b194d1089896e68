"""Results that are slow to compute, kept in a folder that only this user can write to.

No lock covers cached bytecode, so a folder that anyone else could fill is not used. Without a
folder, every process computes for itself.
"""

from __future__ import annotations

import _imp
import marshal
import os
import sys
from _blake2 import blake2b

from .. import _bootstrap
from . import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Value = TypeVar("Value")

MAX_BYTES = 256 << 20
_SUFFIX = ".autopatch"
# Another interpreter compiles other bytecode, and another install of autopatch may compute other
# results.
_MAKER = (
    _bootstrap._bootstrap_external.MAGIC_NUMBER,
    sys.flags.optimize,
    __file__,
    (disk.stamp(__file__) or ())[:2],
)
_private_folders: set[str] = set()


def private_folder(create: bool = True) -> str | None:
    """The cache folder, or None unless only this user can write to it."""
    home = _folder()
    if home and home not in _private_folders:
        try:
            if create:
                os.makedirs(home, 0o700, exist_ok=True)
            status = disk.system.stat(home)
        except OSError:
            return None
        has_owners = hasattr(disk.system, "geteuid")
        if has_owners and (status.st_uid != disk.system.geteuid() or status.st_mode & 0o022):
            return None
        _private_folders.add(home)
    return home


def _folder() -> str | None:
    if sys.flags.ignore_environment and hasattr(disk.system, "getuid"):
        import pwd  # Under -I and -E no variable, HOME included, may choose what code runs.

        try:
            return f"{pwd.getpwuid(disk.system.getuid()).pw_dir}/.cache/autopatch"
        except KeyError:
            return None
    if chosen := os.environ.get("AUTOPATCH_CACHE_DIR"):
        return disk.absolute(chosen)
    if base := os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA"):
        return f"{base}/autopatch"
    return f"{os.environ['HOME']}/.cache/autopatch" if os.environ.get("HOME") else None


def remembered(compute: Callable[[], Value], *key: Any) -> Value:
    """`compute()`, or its earlier result for this key. Both must be values that `marshal` takes."""
    # Version 2 of the format does not depend on which objects are shared or interned.
    name = blake2b(marshal.dumps((_MAKER, key), 2), digest_size=20).hexdigest() + _SUFFIX
    value: Any
    try:
        if home := private_folder(create=False):
            data = memoryview(disk.read(f"{home}/{name}"))
            if data[:8] == checksum(data[8:]):
                return marshal.loads(data[8:])  # type: ignore[no-any-return]
    except (OSError, ValueError):
        pass  # It is not cached yet.
    value = compute()
    try:
        if home := private_folder():
            from .atomic import write_atomically

            body = marshal.dumps(value)
            write_atomically(f"{home}/{name}", checksum(body), body)
            _trim(home)
    except (OSError, ValueError):
        pass  # A full or read-only disk costs only time.
    return value  # type: ignore[no-any-return]


def checksum(data: bytes | memoryview) -> bytes:
    """Eight bytes that show a change or damage. It is the hash of `.pyc` files, which is fast."""
    return _imp.source_hash(0, data)


def _trim(home: str) -> None:
    paths = [f"{home}/{name}" for name in disk.names_in(home) if _SUFFIX in name]
    files = [(disk.system.stat(path), path) for path in paths]
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        total += max(status.st_size, 64 << 10)  # The minimum bounds the number of files too.
        if total > MAX_BYTES:
            disk.system.unlink(path)
