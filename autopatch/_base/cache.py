"""Results that are slow to compute, kept in a folder that only this user can write to.

Cached bytecode passes no lock, so a folder that anyone else could fill is not used. Where there is
no folder, every process computes for itself.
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
_CHECK_SIZE = 8
_INTERPRETER = (
    _bootstrap._bootstrap_external.MAGIC_NUMBER,
    sys.implementation.cache_tag,
    sys.flags.optimize,
)


def folder() -> str | None:
    """The folder's path, whether or not it exists."""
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


def private_folder() -> str | None:
    """The folder, made if need be. None unless only this user can write to it."""
    home = folder()
    try:
        _make_folder(home or "")
        return home if home and _is_private(home) else None
    except OSError:
        return None


def remembered(compute: Callable[[], Value], *key: str) -> Value:
    """The value, which must suit `marshal`, for this key and this interpreter."""
    digest = blake2b(repr(_INTERPRETER).encode(), digest_size=20)
    for part in key:
        digest.update(f"\0{len(part)}\0{part}".encode("utf-8", "surrogatepass"))
    home = folder()
    path = f"{home}/{digest.hexdigest()}{_SUFFIX}"
    value: Any
    try:
        if home and _is_private(home):
            data = memoryview(disk.read(path))
            if data[:_CHECK_SIZE] == _check(data[_CHECK_SIZE:]):
                value = marshal.loads(data[_CHECK_SIZE:])
                return value  # type: ignore[no-any-return]
    except (OSError, ValueError):
        pass  # Not cached yet.
    value = compute()
    try:
        if home and private_folder():
            body = marshal.dumps(value)
            _bootstrap._bootstrap_external._write_atomic(path, _check(body) + body, 0o600)
            _trim(home)
    except (OSError, ValueError):
        pass  # A full or read-only disk costs only time.
    return value  # type: ignore[no-any-return]


def _check(body: bytes | memoryview) -> bytes:
    """Against damage. It is the hash of `.pyc` files, and five times as fast as the key's."""
    return _imp.source_hash(0, body)


def _is_private(path: str) -> bool:
    status = disk.system.stat(path)
    if not hasattr(disk.system, "geteuid"):
        return True
    return bool(status.st_uid == disk.system.geteuid() and not status.st_mode & 0o022)


def _make_folder(path: str) -> None:
    if path and not disk.exists(path):
        _make_folder(disk.parent(path))
        try:
            disk.system.mkdir(path, 0o700)
        except FileExistsError:
            return  # Another rank was faster.


def _trim(home: str) -> None:
    paths = [f"{home}/{name}" for name in disk.names_in(home) if _SUFFIX in name]
    files = [(disk.system.stat(path), path) for path in paths]
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        total += max(status.st_size, 64 << 10)  # which bounds their number too
        if total > MAX_BYTES:
            disk.system.unlink(path)
