"""Colour, width and progress. A pipe gets plain lines, and loads none of the libraries."""

from __future__ import annotations

import os
import shutil
import sys
from typing import Any, TextIO

_COLOURS: dict[str, Any] = {
    **dict.fromkeys(("applied", "fixed", "proved", "not-reached"), "green"),
    **dict.fromkeys(("failed", "broken", "breaks", "triggered", "wrong-result"), "red"),
    **dict.fromkeys(
        ("untested", "unpatched", "unproved", "cannot-tell", "reached", "crash"), "yellow"
    ),
}


def label(word: str, width: int = 0, stream: TextIO | None = None) -> str:
    """A state, a verdict or a kind, padded, and in its colour on a terminal."""
    padding = " " * (width - len(word))
    is_wanted = _is_terminal(stream or sys.stdout) or os.environ.get("FORCE_COLOR")
    if word not in _COLOURS or not is_wanted or os.environ.get("NO_COLOR"):
        return word + padding
    from termcolor import colored

    return colored(word, _COLOURS[word]) + padding


def fitted(text: str, used: int = 0) -> str:
    """Anybody's words on one line, cut to the terminal after `used` columns."""
    text = "".join(each if each.isprintable() else " " for each in text)
    if not (_is_terminal(sys.stdout) or "COLUMNS" in os.environ):
        return text
    room = max(shutil.get_terminal_size().columns - used, 4)
    return text if len(text) <= room else f"{text[: room - 3]}..."


def _is_terminal(stream: TextIO | None) -> bool:
    return bool(stream and stream.isatty())


class Progress:
    """A bar on a terminal's stderr. Results go above it, to `stream`, as they come."""

    def __init__(self, total: int, unit: str, stream: TextIO) -> None:
        self.total = total
        self.done = 0
        self.stream = stream
        self.bar: Any = None
        if total and _is_terminal(sys.stderr):
            from tqdm import tqdm

            self.bar = tqdm(total=total, unit=unit, leave=False, dynamic_ncols=True)

    def advance(self, name: str, lines: str) -> None:
        self.done += 1
        if self.bar is None:
            if self.stream is not sys.stderr:
                print(f"[{self.done}/{self.total}] {name}", file=sys.stderr)
            print(lines, file=self.stream, flush=True)
        else:
            self.bar.write(lines, file=self.stream)
            self.stream.flush()
            self.bar.update()

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
