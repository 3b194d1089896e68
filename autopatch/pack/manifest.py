"""The text files of a pack. Stored packs and the runtime depend on every byte after line 1."""

from __future__ import annotations

import json
from typing import NamedTuple

from .cache import Row
from .errors import PackError

# The runtime reads 1023 bytes at a time, and silently misreads a line that needs more.
MAX_LINE_BYTES = 1022


class Module(NamedTuple):
    container_hash: str
    container_size: int
    ptx_hash: str
    ptx_size: int
    code_sha256: str
    row: Row

    @property
    def file_name(self) -> str:
        return f"{self.container_hash}.co"


class Contents(NamedTuple):
    """What became of each container of a library, in file order."""

    library_sha256: str
    target: str
    switches: str
    modules: list[Module]
    empty: list[tuple[str, int]]  # hash and size
    missing: list[tuple[int, str]]  # index and hash


def render_manifest(contents: Contents) -> bytes:
    first = contents.modules[0].row
    header = [
        b"# MicroCUDA module pack, written by autopatch\n",
        _line("# dll sha256", contents.library_sha256),
        _line("# zluda", first.zluda_version),
        _line("# attributes", first.attributes),
        _line("arch", contents.target),
        _line("switches", contents.switches),
        _line("fp8native", "1" if _has_native_fp8(first.attributes) else "0"),
    ]
    records = [f"empty {digest} {size}\n" for digest, size in contents.empty]
    records += [
        f"module {module.container_hash} {module.container_size} {module.ptx_hash}"
        f" {module.ptx_size} {module.code_sha256} {module.file_name}\n"
        for module in contents.modules
    ]
    return b"".join(header) + "".join(sorted(records)).encode()


def render_missing(contents: Contents) -> bytes:
    return "".join(f"{index}:{digest}\n" for index, digest in contents.missing).encode()


def _line(label: str, value: str) -> bytes:
    problem = f"the manifest's {label!r} line"
    try:
        line = f"{label} {value}".encode()
    except UnicodeEncodeError as error:
        raise PackError(f"{problem} would not be UTF-8: {value[:200]!r}") from error
    if len(line) > MAX_LINE_BYTES:
        raise PackError(
            f"{problem} would have {len(line)} bytes, and the runtime reads {MAX_LINE_BYTES}"
        )
    if any(character in value for character in "\r\n\0"):
        raise PackError(f"{problem} would hold a line break or a NUL: {value!r}")
    return line + b"\n"


def _has_native_fp8(attributes: str) -> bool:
    try:
        parsed = json.loads(attributes)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise PackError(f"the cached attributes are not a JSON object: {attributes!r}")
    return bool(parsed.get("wmma_fp8_native"))
