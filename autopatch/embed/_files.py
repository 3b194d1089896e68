"""Reading the inputs and writing the output, with errors that name the file."""

from __future__ import annotations

import os
import stat

from .._base.atomic import write_atomically
from ._errors import EmbedError

# Compilers reach data through 32-bit signed offsets, so a larger image would not link.
MAX_INPUT_BYTES = 2 << 30


def read_input(path: str | os.PathLike[str], role: str) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            # Opening a pipe can block, and a device can be endless.
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device"
            raise EmbedError(f"{role} {path}: {kind}, not a file")
        if status.st_size > MAX_INPUT_BYTES:
            raise EmbedError(f"{role} {path}: {status.st_size} bytes, over the limit of 2 GiB")
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(f"{role} {path}: no such file") from None
    except OSError as error:
        raise EmbedError(f"{role} {path}: cannot be read: {error.strerror}") from error
    except MemoryError:
        raise EmbedError(f"{role} {path}: not enough memory to read it") from None


def write_output(path: str | os.PathLike[str], chunks: list[bytes | memoryview]) -> None:
    """Write the whole file and any missing parent folders, or leave nothing behind."""
    missing = [] if os.path.exists(path) else _missing_parents(path)
    try:
        if missing:
            # Parallel build steps may be making the same folders.
            os.makedirs(missing[0], exist_ok=True)
        write_atomically(path, *chunks)
    except OSError as error:
        for folder in missing:
            if os.path.isdir(folder) and not os.listdir(folder):
                os.rmdir(folder)
        raise EmbedError(f"output {path}: cannot be written: {error.strerror}") from error


def _missing_parents(path: str | os.PathLike[str]) -> list[str]:
    """Innermost first."""
    missing = []
    folder = os.path.dirname(os.path.realpath(path))
    while not os.path.lexists(folder) and folder not in missing:
        missing.append(folder)
        folder = os.path.dirname(folder)
    return missing
