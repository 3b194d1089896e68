"""A checkpoint that may not be written is silently not saved, and the one before it is deleted.

The code that explains one `PermissionError` swallows all the others, such as that of a read-only
folder or of a bucket whose credentials have expired. It was found by reading that code.

The patch lets the error through, unless the file holds the checkpoint all the same, as it does
where only its mode could not be set.
"""

from __future__ import annotations

import errno
from typing import Any

from autopatch import Patch

from ..package_names import FABRIC

patch = Patch(kind="wrong-result", affects=">=2.5.2")


def was_written(path: Any, buffer: Any) -> bool:
    import fsspec

    try:
        with fsspec.open(str(path), "rb") as file:
            return bool(file.read() == buffer.getbuffer())
    except OSError:
        return False


def raise_if_lost(error: PermissionError, path: Any, buffer: Any) -> bool:
    is_explained = getattr(error.__context__, "errno", None) == errno.EXDEV
    if not is_explained and not was_written(path, buffer):
        raise error
    return True


patch.edit(
    f"{FABRIC}.utilities.cloud_io",
    "if isinstance(e.__context__, OSError)",
    "if _raise_if_lost(e, filepath, bytesbuffer) and isinstance(e.__context__, OSError)",
    within="_atomic_save",
    names={"_raise_if_lost": raise_if_lost},
    when=lambda filepath, bytesbuffer: not was_written(filepath, bytesbuffer),
)
