"""A kernel library cut short in the inductor cache fails every later job that needs it.

Inductor takes the existence of a library as proof that it was built. A job that is killed while
linking, or a full disk, leaves one that raises "file too short" or dies of a bus error when loaded.

While inductor holds the library's lock, the patch checks that it is as long as its ELF header says,
and deletes it otherwise, so that it is built again. Outside Linux only an empty file counts as cut.
"""

from __future__ import annotations

import os
import sys

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/102539",
)

CODECACHE = "torch._inductor.codecache"
HEADER_SIZE = 64


def is_cut_short(path: str) -> bool:
    import struct

    size = os.path.getsize(path)
    if sys.platform != "linux" or size == 0:
        return size == 0
    with open(path, "rb") as file:
        header = file.read(HEADER_SIZE)
    # Linkers write the header last, or into a file that starts as zeros.
    if len(header) < HEADER_SIZE or not any(header):
        return True
    if not header.startswith(b"\x7fELF\x02\x01"):
        return False  # Not 64-bit little-endian ELF, so its length is unknown.
    table_offset, entry_size, entries = struct.unpack_from("<Q10xHH", header, 40)
    return bool(table_offset + entry_size * entries > size)


def is_built(path: str) -> bool:
    try:
        if is_cut_short(path):
            os.unlink(path)
    except OSError:
        pass  # It is missing, or the cache is read-only. Either way inductor decides as before.
    return os.path.exists(path)


NAMES = {"_is_built": is_built}
LOADER, BUILDER = "CppCodeCache.load_async", "_worker_compile_cpp"

patch.edit(
    CODECACHE, "os.path.exists(binary_path", "_is_built(binary_path", LOADER, names=NAMES
).otherwise(CODECACHE, "os.path.exists(output_path", "_is_built(output_path", LOADER, names=NAMES)
patch.edit(CODECACHE, "if not os.path.exists(", "if not _is_built(", BUILDER, names=NAMES)
patch.edit(CODECACHE, "if os.path.exists(", "if _is_built(", BUILDER, names=NAMES, optional=True)
