"""What other commits did to one commit's lines: wrote them, mended them, or took them back."""

from __future__ import annotations

import collections
import functools
import re
from typing import NamedTuple

from ..._edit.diff import parse_diff
from .choosing import speaks_of_a_fix
from .clone import Commit
from .history import History

_REVERT = re.compile(
    r"\b(?:[Rr]evert(?:s|ing|ed)?|[Rr]ollback of)(?: commit)?:? ([0-9a-f]{7,64})\b"
)
_QUOTED = re.compile(r'Revert "(.*)"')
_LEAST_WORDS = 2  # A line such as `else:` belongs to nobody.


class Lines(NamedTuple):
    """Without their indentation. A line that only moves is in neither."""

    added: set[str]
    removed: set[str]


def lines_in(diff: str) -> dict[str, Lines]:
    """For each file of a diff."""
    found = {}
    for file in parse_diff(diff.replace("\r\n", "\n")):
        added, removed = (
            collections.Counter(
                text.strip()
                for hunk in file.hunks
                for mark, text in hunk.lines
                if mark == sign and len(re.findall(r"\w+", text.partition("#")[0])) >= _LEAST_WORDS
            )
            for sign in "+-"
        )
        found[file.name] = Lines(set(added - removed), set(removed - added))
    return found


class Lineage:
    def __init__(self, history: History) -> None:
        self.history = history
        self._turns = {commit.hash: turn for turn, commit in enumerate(history.later)}
        self._changes_to = functools.lru_cache(64)(self._read_changes)
        self._reverts: dict[str, Commit] = {}
        by_start = {commit.hash[:7]: commit for commit in history.later}
        by_subject: dict[str, Commit] = {}
        for commit in history.later:
            named = [
                by_start.get(e[:7]) for e in _REVERT.findall(f"{commit.subject}\n{commit.body}")
            ]
            named += [by_subject.get(_bare(e)) for e in _QUOTED.findall(commit.subject)]
            self._reverts |= {each.hash: commit for each in named if each}
            by_subject[_bare(commit.subject)] = commit

    def declared_revert(self, commit: Commit) -> Commit | None:
        """The commit that says that it takes this one back, unless it was itself taken back."""
        revert = self._reverts.get(commit.hash)
        return revert if revert and not self.declared_revert(revert) else None

    def afterwards(self, commit: Commit) -> tuple[Commit | None, list[Commit]]:
        """A commit that undoes all of this one without saying so, and fixes of its lines."""
        turn = self._turns.get(commit.hash, len(self._turns))
        own = {
            path: lines
            for path, lines in lines_in(self.history.clone.diff(commit.hash)).items()
            if self.history.in_package(path) and any(lines)
        }
        undone: dict[Commit, set[str]] = collections.defaultdict(set)
        menders = set()
        for path, (added, removed) in own.items():
            is_live = True
            for other, theirs in self._changes_to(path):
                if self._turns[other.hash] <= turn:
                    continue
                if is_live and theirs == (removed, added):
                    undone[other].add(path)
                    is_live = False
                elif not is_live and theirs.added >= added and theirs.removed >= removed:
                    for paths in undone.values():  # It has landed again.
                        paths.discard(path)
                    is_live = True
                elif is_live and added & theirs.removed and speaks_of_a_fix(other):
                    menders.add(other)
        revert = next((other for other, paths in undone.items() if paths == own.keys()), None)
        return revert, sorted(menders, key=lambda each: self._turns[each.hash])

    def authors(self, commit: Commit, lines: dict[str, list[str]]) -> list[Commit]:
        """The earlier commits that wrote these lines, which are given by file."""
        turn, found = self._turns.get(commit.hash, len(self._turns)), set()
        for path, texts in lines.items():
            last = {
                line: other
                for other, theirs in self._changes_to(path)
                if self._turns[other.hash] <= turn
                for line in theirs.added
            }
            found |= {last[text.strip()] for text in texts if text.strip() in last}
        return sorted(found - {commit}, key=lambda each: self._turns[each.hash])

    def _read_changes(self, path: str) -> list[tuple[Commit, Lines]]:
        diffs = self.history.clone.diffs(self._turns, "-U0", "--", path)
        return [
            (commit, lines)
            for commit in self.history.later
            for lines in lines_in(diffs.get(commit.hash, "")).values()
        ]


def _bare(subject: str) -> str:
    return re.sub(r"\s*\(#\d+\)$", "", subject)
