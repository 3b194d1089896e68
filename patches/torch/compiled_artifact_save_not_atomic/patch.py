"""Servers that share a compile cache can read a torn `CompiledArtifact`.

`CompiledArtifact.save` overwrites its file in place, so a reader gets parts of two files.

The patch writes beside the file, and renames. Where the folder allows neither, it writes in place
as before.
"""

from __future__ import annotations

import errno
import io
import os

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=2.8,<2.10",
    upstream="https://github.com/pytorch/pytorch/pull/162432",
)


def replace(path: str, content: bytes) -> None:
    target = os.path.realpath(path)
    partial = f"{target}.{os.urandom(8).hex()}.tmp"
    try:
        with open(partial, "wb") as file:
            file.write(content)
        os.replace(partial, target)
    except OSError:
        if os.path.exists(partial):
            os.unlink(partial)
        raise


class Replacement(io.BytesIO):
    """Collects a file's new content, and puts it in place if the block ends well."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is not None:
            return
        try:
            replace(self.path, self.getvalue())
        except OSError as error:
            if error.errno == errno.ENOSPC:
                raise  # Writing in place would only destroy the old artifact.
            with open(self.path, "wb") as file:
                file.write(self.getvalue())


patch.edit(
    "torch._inductor.standalone_compile",
    'open(path, "wb")',
    "_Replacement(path)",
    fixed="write_atomic(path",
    names={"_Replacement": Replacement},
)
