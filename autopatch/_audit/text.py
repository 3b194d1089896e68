"""Reading a text file as editors and shells save it."""

from __future__ import annotations

import re

from .._base.disk import decode
from .model import PinError

MAX_FILE_BYTES, MAX_LINE_BYTES = 128 << 20, 1 << 20
STDIN = "<stdin>"

# Left by tools that were told to colour their output, as in CI.
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
# What pasting from a web page or a chat leaves behind, and the marks of files that were joined.
_STRAY = {0xA0: " ", 0x200B: None, 0xFEFF: None}
_WIDE_SPACE = re.compile(r"(?<![^\S\n])[^\S\n]{200,}")
_CODE_FENCE = re.compile(r"^```[\w-]*[ \t]*$", re.M)


def read_text(path: str) -> str:
    """The file's text, with LF line ends and no byte order mark."""
    try:
        with open(0 if path == STDIN else path, "rb", closefd=path != STDIN) as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise PinError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise PinError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    if _has_a_long_line(data) and data[:99].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n")[:1] not in b"[{":
        raise PinError(f"{path} has a line above the limit of {MAX_LINE_BYTES >> 20} MiB")
    # Names and versions are ASCII, so a comment in some Windows code page does no harm.
    text = decode(data, "replace")
    if "\0" in text:
        raise PinError(f"{path} holds NUL bytes: it is not text, or it mixes UTF-8 and UTF-16")
    if not text.isascii():
        text = text.translate(_STRAY)
    if "```" in text:
        text = _CODE_FENCE.sub("", text)
    # pip's pattern for comments takes the square of the length of a run of spaces.
    text = _WIDE_SPACE.sub(" " * 200, text)
    # `copy` ends its output with Ctrl-Z.
    return _COLOUR_CODE.sub("", text.removesuffix("\x1a"))


def _has_a_long_line(data: bytes) -> bool:
    starts = range(0, len(data) - MAX_LINE_BYTES, MAX_LINE_BYTES)
    return any(
        max(data.find(end, start, start + MAX_LINE_BYTES) for end in (b"\n", b"\r")) < 0
        for start in starts
    )
