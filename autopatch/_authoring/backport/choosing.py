"""Which later commits to judge, and which of them first."""

from __future__ import annotations

import re

from .clone import Commit
from .history import History
from .suites import is_test_file, is_the_library

_FIX_SUBJECT = re.compile(
    r"\b(\w*fix(e[sd]|ing)?|bugs?|(in)?correct(ly|s|ed)?|wrong(ly)?|crash(es)?|regression|broken"
    r"|avoid|prevent|handle|nans?|overflow|leak|race|deadlock|repair)\b",
    re.IGNORECASE,
)
_FIX_BODY = re.compile(
    r"\b(fix(e[sd])?|closes|resolves):? +(#\d|https://\S+/issues/)", re.IGNORECASE
)
_ADDS_A_TEST = re.compile(r"(?m)^\+\s*(async )?def test")
_SMALL_FILES, _SMALL_LINES = 4, 40  # of the package


def speaks_of_a_fix(commit: Commit) -> bool:
    return bool(_FIX_SUBJECT.search(commit.subject) or _FIX_BODY.search(commit.body))


def choose(history: History, named: list[str], take_all: bool) -> dict[Commit, float]:
    """Oldest first, each with how likely it is to be a fix that can be proved."""
    clone = history.clone
    if named:
        hashes = dict.fromkeys(map(clone.resolve, named))
        return dict.fromkeys(clone.commits("--no-walk=unsorted", *hashes), 1)
    paths = clone.paths(commit.hash for commit in history.later)
    tests = {key: [*filter(is_test_file, each)] for key, each in paths.items()}
    tested = [
        key
        for key, each in paths.items()
        if tests[key] and sum(is_the_library(history, path) for path in each) <= _SMALL_FILES
    ]
    diffs, chosen = clone.diffs(tested, "-U0"), {}
    for commit in history.later:
        lines, adds_a_test = _measure(history, diffs.get(commit.hash, ""))
        is_a_fix, is_small = speaks_of_a_fix(commit), 0 < lines <= _SMALL_LINES
        if take_all or is_a_fix or (is_small and adds_a_test):
            chance = (1 if tests.get(commit.hash) else 0.01) * (1 if is_a_fix else 0.3)
            chosen[commit] = chance * (1 + adds_a_test) / (1 + (lines or 200) / _SMALL_LINES)
    return chosen


def _measure(history: History, diff: str) -> tuple[int, bool]:
    """How many lines of the package's modules it changes, and whether it adds a test."""
    lines, adds_a_test = 0, False
    for part in re.split(r"(?m)^diff --git .* b/(?=.*$)", diff)[1:]:
        path, _, text = part.partition("\n")
        if is_test_file(path):
            adds_a_test |= bool(_ADDS_A_TEST.search(text))
        elif path.endswith(".py") and is_the_library(history, path):
            lines += len(re.findall(r"(?m)^[-+](?![-+]{2} )", text))
    return lines, adds_a_test
