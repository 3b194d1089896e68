"""Reading a text file as editors and shells save it."""

from __future__ import annotations

import codecs
import re

from .model import PinError

MAX_FILE_BYTES = 128 << 20

# UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

# Left by tools that were told to colour their output, as in CI.
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def read_text(path: str) -> str:
    """The file's text, with LF line ends and no byte order mark."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise PinError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise PinError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    encoding = _encoding(data)
    try:
        # Names and versions are ASCII, so a comment in some Windows code page does no harm.
        text = data.decode(encoding, "surrogateescape" if encoding == "utf-8" else "strict")
    except UnicodeDecodeError as error:
        raise PinError(f"{path} is damaged: not valid {encoding} at byte {error.start}") from error
    if "\0" in text:
        raise PinError(f"{path} holds NUL bytes: it is not text, or it mixes UTF-8 and UTF-16")
    # Files that were joined have marks in the middle, and `copy` ends its output with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return _COLOUR_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark shows in the zero halves of its first two ASCII characters.
    zeros = [byte == 0 for byte in data[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    if zeros == [True, False, True, False]:
        return "utf-16-be"
    return "utf-8"
