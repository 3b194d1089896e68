"""Writing a file so that a reader sees the old content or the new, never a part."""

from __future__ import annotations

import os


def write_atomically(path: str | os.PathLike[str], *chunks: bytes | bytearray | memoryview) -> None:
    """Replace the file at `path`. It keeps its mode, and a symbolic link to it stays a link."""
    if os.path.exists(path) and not os.path.isfile(path):
        # A rename would put a regular file in the place of a device such as /dev/null.
        with open(path, "wb") as file:
            file.writelines(chunks)
        return
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), f".autopatch-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.writelines(chunks)
        if os.path.exists(target):
            os.chmod(temporary, os.stat(target).st_mode & 0o777)
        os.replace(temporary, target)
    except BaseException:
        if os.path.exists(temporary):
            os.unlink(temporary)
        raise
