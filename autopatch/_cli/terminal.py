"""Colour, width and progress. A pipe gets plain lines, and loads none of the libraries."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from typing import Any, TextIO

_COLOURS: dict[str, Any] = {
    **dict.fromkeys(("applied", "applies", "fixed", "proved", "not-reached"), "green"),
    **dict.fromkeys(
        ("failed", "security", "broken", "breaks", "lost", "triggered", "wrong-result"), "red"
    ),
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


def diff(text: str) -> str:
    """A library's text may hold anything, so control characters are not passed on."""
    lines = [
        "".join(c if c.isprintable() or c == "\t" else " " for c in line)
        for line in text.split("\n")
    ]
    if not _is_terminal(sys.stdout) or os.environ.get("NO_COLOR"):
        return "\n".join(lines)
    from termcolor import colored

    colours: dict[str, Any] = {"+": "green", "-": "red", "@": "cyan"}
    return "\n".join(colored(line, colours.get(line[:1])) for line in lines)


@contextlib.contextmanager
def findings(stream: TextIO) -> Iterator[tuple[Callable[[str], None], Callable[[str], None]]]:
    """One function that prints a finding, and one for progress, which a terminal shows in place."""
    is_in_place = _is_terminal(sys.stderr)
    erase = "\r\x1b[K" * is_in_place
    # The stream is duplicated, since stdout may be redirected while the work goes on.
    with open(
        os.dup(stream.fileno()), "w", encoding=stream.encoding, errors="backslashreplace"
    ) as output:

        def tell(text: str) -> None:
            print(erase, end="", file=sys.stderr, flush=True)
            print("".join(c if c.isprintable() else " " for c in text), file=output, flush=True)

        def say(text: str) -> None:
            text = text[: shutil.get_terminal_size().columns - 1] if is_in_place else text
            print(erase + text, end="" if is_in_place else "\n", file=sys.stderr, flush=True)

        try:
            yield tell, say
        finally:
            print(erase, end="", file=sys.stderr, flush=True)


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
