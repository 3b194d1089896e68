"""The two codecs of PTX entries. Each gives exactly `size` bytes, and never allocates for more."""

from __future__ import annotations

import lz4.block
import zstandard

from .errors import PackError

# One more byte of an LZ4 block adds at most this many bytes of output.
_LZ4_MAX_RATIO = 255


def decode_lz4(block: memoryview, size: int) -> bytes:
    if size > _LZ4_MAX_RATIO * len(block):
        raise _damaged(f"{len(block)} bytes of LZ4 cannot hold the declared {size}")
    try:
        decoded: bytes = lz4.block.decompress(block, uncompressed_size=size)
    except (lz4.block.LZ4BlockError, OverflowError) as error:
        raise _damaged("its LZ4 block does not decode") from error
    # liblz4 takes a match distance of 0 and writes NULs for it. No match starts in the last
    # 8 bytes, and real PTX has no NUL before them, so the slow walk is for damaged blocks only.
    if decoded.find(b"\0", 0, -8) >= 0 and _has_zero_distance(block):
        raise _damaged("its LZ4 block has a match distance of 0")
    return _exactly(size, decoded)


def decode_zstd(frame: memoryview, size: int) -> bytes:
    try:
        # zstandard allocates what the frame declares, whatever `max_output_size` says.
        declared = zstandard.frame_content_size(frame)
        if declared not in (size, -1):
            raise _damaged(f"its zstd frame holds {declared} bytes, not the declared {size}")
        decoded = zstandard.ZstdDecompressor().decompress(frame, max_output_size=size)
    except zstandard.ZstdError as error:
        raise _damaged("its zstd frame does not decode") from error
    return _exactly(size, decoded)


def _has_zero_distance(block: memoryview) -> bool:
    """Walk the sequences of a block that liblz4 has accepted."""
    position = 0
    while position < len(block):
        token = block[position]
        literals, position = _extended_length(block, position + 1, token >> 4)
        position += literals
        if bytes(block[position : position + 2]) == b"\0\0":
            return True
        _, position = _extended_length(block, position + 2, token & 15)
    return False


def _extended_length(block: memoryview, position: int, length: int) -> tuple[int, int]:
    more = length == 15
    while more and position < len(block):
        length += block[position]
        more = block[position] == 255
        position += 1
    return length, position


def _exactly(size: int, decoded: bytes) -> bytes:
    if len(decoded) != size:
        raise _damaged(f"it decodes to {len(decoded)} bytes, not the declared {size}")
    return decoded


def _damaged(cause: str) -> PackError:
    return PackError(f"damaged PTX entry: {cause}")
