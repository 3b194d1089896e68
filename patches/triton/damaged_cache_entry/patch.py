"""A kernel whose cache entry was cut short fails in every later run, until the cache is deleted.

Triton writes an entry without syncing it, and trusts whatever it finds. A machine that lost power,
an interrupted copy or a cleaner of old files leaves empty or missing files, and the compiler then
raises JSONDecodeError or KeyError, or hands the driver half a binary. Later releases notice a bad
index and missing files, but not damaged metadata or a damaged binary.

The patch takes such an entry for a miss, so the kernel is compiled and the entry written again. A
hit reads the metadata once more, and 64 bytes of the binary. Remote caches are left alone.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=3.0",
    upstream="https://github.com/FlashML-org/FreeToken/issues/490",
)

BINARIES = {"cuda": ".cubin", "hip": ".hsaco"}


@patch.probe
def checks_only_that_files_exist(cache: ModuleType) -> bool:
    return patch.finds(cache, "FileCacheManager.get_group", faulty="os.path.exists(p)")


@patch.after("triton.runtime.cache")
def miss_on_damage(cache: ModuleType) -> None:
    @patch.wrap(cache.FileCacheManager, "get_group")
    def get_group(original: Callable[..., Any], /, self: Any, filename: str) -> Any:
        try:
            group = original(self, filename)
            return None if group and filename in group and _is_damaged(group, filename) else group
        except (ValueError, FileNotFoundError):
            return None


def _is_damaged(group: dict[str, str], metadata_name: str) -> bool:
    import json

    stem, suffix = os.path.splitext(metadata_name)
    if suffix != ".json":
        return False
    with open(group[metadata_name], "rb") as file:
        metadata = json.load(file)
    try:
        binary = stem + BINARIES[metadata["target"]["backend"]]
    except (KeyError, TypeError):
        return False  # Another backend's kernel, or no kernel at all.
    return binary not in group or _is_cut_short(group[binary])


def _is_cut_short(path: str) -> bool:
    """Whether an ELF file ends before its two tables do."""
    import struct

    with open(path, "rb") as file:
        header, size = file.read(64), os.fstat(file.fileno()).st_size
    if len(header) < 64 or not any(header):
        return True
    if not header.startswith(b"\x7fELF\x02\x01"):
        return False
    segments, sections, *counts = struct.unpack_from("<QQ6xHHHH", header, 32)
    return bool(max(segments + counts[0] * counts[1], sections + counts[2] * counts[3]) > size)
