"""Which lines and functions a commit changes, and where the release has those functions."""

from __future__ import annotations

import collections
import functools
import re

from ..._edit.diff import FileDiff
from ..._edit.outline import indent_of
from ..names import Library
from ..search.comparison import scopes_of
from .tree import Tree

_OPENING = re.compile(r"\s*(?:async )?(def|class) (\w+)")
_LEAST_WORDS = 5  # of a line by which a renamed function is recognised


class Footprint:
    """`files` are the commit's changes to modules. `added` has line numbers, by file."""

    def __init__(self, installed: Library, parent: Tree, files: list[FileDiff]) -> None:
        self.installed, self.parent, self.files = installed, parent, files
        self.added: dict[str, set[int]] = collections.defaultdict(set)
        self.removed: set[str] = set()
        self._places: list[tuple[str, int, int]] = []  # a file, the lines above, the indentation
        for file in files:
            for hunk in file.hunks:
                old, new = hunk.start, hunk.new_start
                for index, (sign, text) in enumerate(hunk.lines):
                    old, new = old + (sign != "+"), new + (sign != "-")
                    self.added[file.name].update([new] * (sign == "+"))
                    self.removed.update([text.strip()] * (sign == "-"))
                    # The further lines of a new function lie in nothing that was there before.
                    follows = sign == "+" and any(
                        s == "+" and t.strip() for s, t in hunk.lines[index - 1 : index]
                    )
                    if sign != " " and file.old and text.partition("#")[0].strip() and not follows:
                        self._places.append((file.old, old, indent_of(text) + (sign == "-")))

    @functools.cached_property
    def _scopes(self) -> dict[tuple[str, str], bool]:
        """The scopes of the commit's parent that it changes, and whether each is a function."""
        found = {}
        for file, count, indent in self._places:
            chain = _definitions_around(self.parent.text(file).split("\n")[:count], indent)
            end = next((n + 1 for n, (kind, _) in enumerate(chain) if kind == "def"), 0)
            found[file, ".".join(name for _, name in chain[: end or None])] = bool(end)
        return found

    @functools.cached_property
    def homes(self) -> dict[tuple[str, str], str]:
        """For each of the installed scopes that it changes, the commit's file."""
        found = {(self._installed_file(file, scope), scope): file for file, scope in self._scopes}
        return {key: file for key, file in found.items() if key[0]}

    def _installed_file(self, file: str, scope: str) -> str:
        if self.installed.text(file) and scope in scopes_of(self.installed.text(file)):
            return file
        top = scope.partition(".")[0]
        forms = (f"\ndef {top}(", f"\nclass {top}(", f"\nclass {top}:")
        moved = (
            name
            for name, text in (self.installed.texts.items() if scope else ())
            if top in text
            and any(form in text and form not in self.parent.text(name) for form in forms)
        )
        return next((name for name in moved if scope in scopes_of(self.installed.text(name))), "")

    def absent_code(self) -> list[str]:
        """What the commit changes, if the release has nothing of it under any name."""
        functions = [key for key, is_function in self._scopes.items() if is_function]
        if not functions:
            files = sorted({file for file, _ in self._scopes})
            return [] if any(map(self.installed.text, files)) else files
        if any((file, scope) in functions for (_, scope), file in self.homes.items()):
            return []
        telling = [line for line in self.removed if len(re.findall(r"\w+", line)) >= _LEAST_WORDS]
        # A line that the parent has elsewhere too may have been there all along.
        texts = [(self.installed.text(file), self.parent.text(file)) for file, _ in functions]
        is_renamed = any(
            line in ours and theirs.count(line) == 1 for line in telling for ours, theirs in texts
        )
        return [] if is_renamed else [scope for _, scope in functions]


def _definitions_around(lines: list[str], indent: int) -> list[tuple[str, str]]:
    """Those that hold a line below these, by indentation alone, as parsing each file is slow."""
    chain = []
    for line in reversed(lines):
        if found := _OPENING.match(line):
            chain += [(found[1], found[2])] * (indent_of(line) < indent)
            indent = min(indent, indent_of(line))
        if not indent or re.match(r"[A-Za-z_]\w* *[=(.]|(if|for|with) ", line):
            break
    return chain[::-1]
