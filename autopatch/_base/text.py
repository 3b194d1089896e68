"""The text of a file that a person saved."""

from __future__ import annotations


def decode(data: bytes, errors: str = "strict") -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Every line ends with `\\n`."""
    from json import detect_encoding

    return data.decode(detect_encoding(data), errors).replace("\r\n", "\n").replace("\r", "\n")
