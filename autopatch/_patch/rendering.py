"""A draft's changes as a unified diff, with paths from site-packages."""

from __future__ import annotations

import difflib

from .diffs import NO_FILE
from .draft import Draft
from .hunks import is_heading


def render(draft: Draft) -> str:
    output = []
    for module, source in sorted(draft.changed.items()):
        path = module.replace(".", "/") + "/__init__" * source.path.endswith("__init__.py") + ".py"
        before = draft.base.get(module)
        old = _lines(before.text) if before else []
        # A new file needs a line, or no hunk would speak of it.
        new = _lines(source.text) or [""] * (before is None)
        names = (f"a/{path}" if before else NO_FILE, f"b/{path}")
        for line in difflib.unified_diff(old, new, *names, lineterm=""):
            output.append(f"{line} {_heading(line, old)}".rstrip() if line[:2] == "@@" else line)
    return "".join(f"{line}\n" for line in output)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _heading(header: str, lines: list[str]) -> str:
    start = int(header.split()[1][1:].partition(",")[0])
    return next(filter(is_heading, reversed(lines[: max(start - 1, 0)])), "")[:80]
