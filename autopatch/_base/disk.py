"""The real file system, also while a test has mocked `os` or `open`."""

from __future__ import annotations

import os

from .. import _bootstrap, _list, _system

SEP: str = _bootstrap._bootstrap_external.path_sep
names_in = _list
system = _system
_FileIO = _bootstrap._bootstrap_external._io.FileIO
# `absolute` runs while any module loads, `os` itself included, so it cannot look this up then.
_normalize = os.path.normpath
_KIND, _FOLDER, _FILE = 0o170000, 0o040000, 0o100000


def read(path: str, most: int = -1) -> bytes:
    """The content of a regular file, or its first `most` bytes."""
    with _FileIO(path) as file:
        return file.read(most)  # type: ignore[no-any-return]


def decode(data: bytes, errors: str = "strict") -> str:
    """The text of a file that a person saved as UTF-8, UTF-16 or UTF-32, with `\\n` line ends."""
    from json import detect_encoding

    return data.decode(detect_encoding(data), errors).replace("\r\n", "\n").replace("\r", "\n")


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
    """A value that is equal for two paths that lead to one file or folder."""
    try:
        status = _system.stat(path)
    except (OSError, ValueError):
        return path
    return status.st_dev, status.st_ino


def stamp(path: str) -> tuple[int, int, int] | None:
    """A value that changes whenever the file does, or None if there is no file.

    It also changes when only a hard link is made, as uv does for every new environment.
    """
    try:
        status = _system.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def parent(path: str) -> str:
    """The folder above. The root has none, and gives an empty string."""
    return path.replace("/", SEP).rstrip(SEP).rpartition(SEP)[0] or (SEP if path[1:] else "")


def absolute(path: str | os.PathLike[str]) -> str:
    """The path without `.` and `..`. It stays relative if the working directory was deleted."""
    path = str(path)  # transformers makes specs whose paths are `Path` objects.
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
