"""The real file system, also while a test has mocked `os` or `open`."""

from __future__ import annotations

import os

from .. import _bootstrap, _list, _system

SEP: str = _bootstrap._bootstrap_external.path_sep
names_in = _list
system = _system
# Imported now: `absolute` runs while any module loads, `os` itself included.
_normalize = os.path.normpath
_READING = _system.O_RDONLY | getattr(_system, "O_BINARY", 0)
_SMALL, _CHUNK = 1 << 14, 1 << 20
_KIND, _FOLDER, _FILE = 0o170000, 0o040000, 0o100000


def read(path: str, most: int = -1) -> bytes:
    """A regular file, or its first `most` bytes if that is a large number."""
    # Not open(), whose file object costs more than reading a small file does.
    file = _system.open(path, _READING)
    try:
        first: bytes = _system.read(file, _SMALL)
        if len(first) < _SMALL:
            return first
        chunks, most = [first], most - _SMALL
        while most and (chunk := _system.read(file, _CHUNK if most < 0 else min(most, _CHUNK))):
            chunks.append(chunk)
            most -= len(chunk)
    finally:
        _system.close(file)
    return b"".join(chunks)


def exists(path: str) -> bool:
    """Also true of a link that leads nowhere."""
    return _kind(path, follow=False) is not None


def is_file(path: str) -> bool:
    return _kind(path) == _FILE


def is_folder(path: str) -> bool:
    return _kind(path) == _FOLDER


def _kind(path: str, follow: bool = True) -> int | None:
    try:
        mode: int = _system.stat(path, follow_symlinks=follow).st_mode
    except (OSError, ValueError):
        return None
    return mode & _KIND


def identity(path: str) -> object:
    """Equal for two paths that lead to one file or folder."""
    try:
        status = _system.stat(path)
    except (OSError, ValueError):
        return path
    return status.st_dev, status.st_ino


def stamp(path: str) -> object:
    """It changes whenever the file does. None if there is no file."""
    try:
        status = _system.stat(path)
    except (OSError, ValueError):
        return None
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def parent(path: str) -> str:
    """Empty for the root."""
    return path.replace("/", SEP).rstrip(SEP).rpartition(SEP)[0] or (SEP if path[1:] else "")


def absolute(path: str) -> str:
    """With no `.` and `..` in it. A relative path stays if the working directory was deleted."""
    if not _bootstrap._bootstrap_external._path_isabs(path):
        try:
            path = f"{_system.getcwd()}{SEP}{path}"
        except OSError:
            return path
    if "./" in path or "//" in path or path[-1] in "./" or SEP != "/":
        return _normalize(path)
    return path


def is_inside(path: str, folder: str) -> bool:
    wanted = identity(folder)
    path = absolute(path)
    while path and identity(path) != wanted:
        path = parent(path) if SEP in path else ""
    return bool(path)
