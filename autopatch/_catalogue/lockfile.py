"""The text of a lock file."""

from __future__ import annotations

from .._base import disk

HEADER = "autopatch-lock"
FORMAT = 2
MAX_BYTES, MAX_LIBRARIES = 4 << 20, 500
NO_VERSION = "unknown"
_HINT = "# patch, library version, content hash. Written by `python -m autopatch lock`."

# By patch id: the library's version and the patch's content hash.
Locked = dict[str, tuple[str, str]]


class Lock:
    """The formats have the same lines, and differ in what a hash covers."""

    def __init__(self, format_: int, patches: Locked) -> None:
        self.format = format_
        self.patches = patches


_parsed: dict[bytes, Lock] = {}  # Each library asks for the same lock.


class LockError(Exception):
    """The lock file is missing or cannot be understood."""


def render(locked: Locked) -> bytes:
    lines = [
        f"{name} {version} sha256:{hash_}" for name, (version, hash_) in sorted(locked.items())
    ]
    return "\n".join([f"{HEADER} {FORMAT}", _HINT, *lines, ""]).encode("utf-8", "surrogateescape")


def read(path: str) -> Lock:
    try:
        if disk.system.access(path, 0) and not disk.is_file(path):
            raise LockError(f"the lock {path} is not a file")  # Opening a pipe would block.
        data = disk.read(path, MAX_BYTES + 1)
    except OSError as error:
        raise LockError(f"the lock {path} cannot be read: {error.strerror}") from None
    try:
        return _parsed.get(data) or _parsed.setdefault(data, _parse(data))
    except ValueError as error:
        raise LockError(f"the lock {path} cannot be read: {error}") from None


def _parse(data: bytes) -> Lock:
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
    text = disk.decode(data, "surrogateescape")
    lines = [
        (number, line.strip())
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip() and not line.lstrip().startswith("#")
    ]
    header = lines[0][1].split() if lines else []
    if len(header) != 2 or header[0] != HEADER:
        raise ValueError(f"it does not start with '{HEADER} {FORMAT}'")
    if header[1] not in ("1", "2"):
        raise ValueError(f"it has format {header[1]}, which needs a newer autopatch")
    locked: Locked = {}
    for number, line in lines[1:]:
        fields = line.rsplit(None, 2)
        hash_ = fields[-1].removeprefix("sha256:")
        if len(fields) != 3 or "." not in fields[0] or len(hash_) != 64:
            raise ValueError(f"line {number} is not 'ID VERSION sha256:HASH'")
        if fields[0] in locked:
            raise ValueError(f"line {number} names {fields[0]} a second time")
        locked[fields[0]] = (fields[1], hash_)
    if len({name.partition(".")[0] for name in locked}) > MAX_LIBRARIES:
        raise ValueError(f"it names more than {MAX_LIBRARIES} libraries")
    return Lock(int(header[1]), locked)


def libraries_in(path: str) -> list[str]:
    """The libraries that the lock names. One whose folder is gone must still be judged."""
    try:
        return [patch_id.partition(".")[0] for patch_id in read(path).patches]
    except LockError:
        return []  # The first watched import reports it.
