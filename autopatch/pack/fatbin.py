"""Finding fatbin containers in any file, and the PTX entries in a container."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from . import compression
from .errors import PackError

MAX_CONTAINERS = 100_000
MAX_ENTRIES = 10_000
MAX_PTX_BYTES = 1 << 30

# The magic, version 1 and header length 16. With other values the magic is a chance match.
SIGNATURE = struct.pack("<IHH", 0xBA55ED50, 1, 16)
WINDOW_BYTES = 1 << 20

_CONTAINER_HEADER = struct.Struct("<8xQ")
_ENTRY_VERSION = b"\x01\x01"
_ENTRY_HEADER = struct.Struct("<H2xIQI20xQ")
_LONG_ENTRY_HEADER = struct.Struct("<56xQ")
_PTX = 1
_LZ4 = 0x2000
_ZSTD = 0x8000


class Container(NamedTuple):
    number: int
    offset: int
    data: bytes


class PtxEntry(NamedTuple):
    payload: memoryview
    flags: int
    compressed_size: int
    uncompressed_size: int

    def text(self) -> bytes:
        return self._decode().rstrip(b"\0")

    def _decode(self) -> bytes:
        if not self.flags & (_LZ4 | _ZSTD):
            return bytes(self.payload)
        if self.compressed_size > len(self.payload):
            raise PackError("damaged PTX entry: its compressed length passes its payload")
        if not 0 < self.uncompressed_size <= MAX_PTX_BYTES:
            raise PackError(
                f"damaged PTX entry: it declares {self.uncompressed_size} uncompressed bytes,"
                " and the limits are 1 byte and 1 GiB"
            )
        decode = compression.decode_lz4 if self.flags & _LZ4 else compression.decode_zstd
        return decode(self.payload[: self.compressed_size], self.uncompressed_size)


def find_containers(file: BinaryIO, size: int) -> Iterator[Container]:
    """The containers in file order. Only one of them, and a window of the file, is in memory."""
    window = b""
    window_start = position = number = 0
    while True:
        found = window.find(SIGNATURE, position - window_start)
        if found < 0:
            window_end = window_start + len(window)
            if window_end >= size:
                return
            # Windows overlap, since a signature can straddle two.
            window_start = position = max(position, window_end - len(SIGNATURE) + 1)
            window = _read(file, window_start, min(WINDOW_BYTES, size - window_start))
            continue
        offset = window_start + found
        head = _read(file, offset, min(20, size - offset))
        if len(head) < _CONTAINER_HEADER.size:
            return
        length = _CONTAINER_HEADER.size + _CONTAINER_HEADER.unpack_from(head)[0]
        if offset + length <= size:
            if number == MAX_CONTAINERS:
                raise PackError(f"more than {MAX_CONTAINERS} containers, which is the limit")
            yield Container(number, offset, _read(file, offset, length))
            number += 1
            position = offset + length
        elif head[18:20] == _ENTRY_VERSION:
            raise PackError(
                f"container {number} at {offset:#x}: the file is cut short"
                f" ({length} bytes declared, {size - offset} left)"
            )
        else:
            position = offset + 4


def ptx_entries(container: bytes) -> list[PtxEntry]:
    """The PTX entries in stored order, undecoded. The bounds of every kind of entry are checked."""
    view = memoryview(container)
    entries = []
    position = _CONTAINER_HEADER.size
    count = 0
    while position < len(container):
        if count == MAX_ENTRIES:
            raise PackError(f"more than {MAX_ENTRIES} entries, which is the limit")
        if position + _ENTRY_HEADER.size > len(container):
            raise PackError(f"damaged entry {count}: its header passes the container's end")
        kind, header_size, payload_size, compressed_size, flags = _ENTRY_HEADER.unpack_from(
            container, position
        )
        if header_size < _ENTRY_HEADER.size:
            raise PackError(f"damaged entry {count}: a header of only {header_size} bytes")
        start = position + header_size
        end = start + payload_size
        if end > len(container):
            raise PackError(f"damaged entry {count}: it passes the container's end")
        if kind == _PTX:
            uncompressed_size = 0
            if header_size >= _LONG_ENTRY_HEADER.size:
                (uncompressed_size,) = _LONG_ENTRY_HEADER.unpack_from(container, position)
            entries.append(PtxEntry(view[start:end], flags, compressed_size, uncompressed_size))
        position = end
        count += 1
    return entries


def _read(file: BinaryIO, offset: int, length: int) -> bytes:
    file.seek(offset)
    data = file.read(length)
    if len(data) != length:
        raise PackError("the file shrank while it was read")
    return data
