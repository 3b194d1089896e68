"""The release's own tests around a change, and what they need to be installed."""

from __future__ import annotations

import ast
import collections
import importlib.util
import posixpath
import re

from ..._base.report import UsageError
from ..._edit.source import Draft, definitions_in, module_of, span_of
from . import carrying, suites
from .history import History

_WHOLE_SUITE_BYTES = 100_000  # A suite or a file this small is run whole.
_WHOLE_FILE_BYTES = 12_000
_MOST_FILES = 2  # for each reason that speaks for a file
_NEIGHBOURS = 3  # on each side of a test that the commit changed
_SAMPLED_FILES = 40


class Area:
    def __init__(self, history: History) -> None:
        self.history = history
        self.known = set(history.clone.files(history.release))
        self.paths = sorted(filter(suites.is_test_file, self.known))
        sample = self.paths[:: len(self.paths) // _SAMPLED_FILES + 1]
        self._sample = {path: self._read(path) for path in sample}
        self._is_small = len(sample) == len(self.paths) and (
            sum(map(len, self._sample.values())) < _WHOLE_SUITE_BYTES
        )

    def _read(self, path: str) -> str:
        return self.history.clone.read(self.history.release, path)

    def check_dependencies(self) -> None:
        """Without what most test files import, every verdict would be `unproved`."""
        local = {part.removesuffix(".py") for path in self.known for part in path.split("/")}
        counts = collections.Counter(
            name for text in self._sample.values() for name in _imports(text)
        )
        needed = {
            "pytest",
            *(name for name, count in counts.items() if count > len(self._sample) / 2),
        }
        for path in ("conftest.py", "tests/conftest.py", "test/conftest.py"):
            needed |= _imports(self._read(path))
        if missing := sorted(
            name for name in needed - (local - {"pytest"}) if not importlib.util.find_spec(name)
        ):
            raise UsageError(
                f"the tests of {self.history.target} need {', '.join(missing)}; install what"
                " they import"
            )

    def suite(self, draft: Draft, changed: dict[str, list[str]]) -> suites.Suite:
        """`changed` has the tests that the commit rewrote, by file. Their old forms do not run."""
        names = _changed_names(draft)
        paths = self.paths if self._is_small else self._nearest(draft, names, changed)
        tests = {}
        for path in paths:
            text = self._read(path)
            is_whole = self._is_small or len(text) < _WHOLE_FILE_BYTES
            kept = (
                set(carrying.tests_in(text))
                if is_whole
                else _relevant(text, names, changed.get(path, []))
            )
            if kept := kept - set(changed.get(path, ())):
                tests[path] = ast.unparse(carrying.only_tests(text, kept.__contains__))
        return suites.assemble(self.history, tests, self.known, self._read)

    def _nearest(self, draft: Draft, names: set[str], changed: dict[str, list[str]]) -> list[str]:
        modules = [set(_words(module_of(module))[1:]) for module in draft.changed]
        leaves = {_words(module_of(module))[-1] for module in draft.changed}

        def likeness(path: str) -> float:
            words = set(_words(path.removesuffix(".py")))
            return max(len(words & module) / (len(words | module) or 1) for module in modules)

        namesakes = [path for path in self.paths if leaves & set(_words(posixpath.basename(path)))]
        ranked = [
            sorted(each, key=likeness, reverse=True)[:_MOST_FILES]
            for each in (namesakes, self._mentioning(names))
        ]
        return list(
            dict.fromkeys(
                [*(path for path in changed if path in self.known), *ranked[0], *ranked[1]]
            )
        )

    def _mentioning(self, names: set[str]) -> list[str]:
        folders = {path.partition("/")[0] for path in self.paths}
        patterns = [word for name in sorted(names) for word in ("-e", name)]
        try:
            found = (
                self.history.clone.git(
                    "grep", "-lzwF", *patterns, self.history.release, "--", *folders
                )
                if names
                else ""
            )
        except UsageError:
            return []  # It found nothing.
        paths = {line.partition(":")[2] for line in found.split("\0")}
        return [path for path in self.paths if path in paths]


def _words(name: str) -> list[str]:
    words = re.findall(r"[a-z0-9]+", name.lower())
    return [word for word in words if word not in ("test", "tests", "src", "py")] or [""]


def _imports(text: str) -> set[str]:
    names: set[str] = set()
    for node in carrying.parse(text).body:
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}


def _changed_names(draft: Draft) -> set[str]:
    """The functions and classes that hold a changed line."""
    return {
        name.rpartition(".")[2].strip("_")
        for source in draft.changed.values()
        if source
        for name, node in definitions_in(carrying.parse(source.text))
        if not name.endswith("__") and any(mark.first in span_of(node) for mark in source.marks)
    } - {""}


def _relevant(text: str, names: set[str], changed: list[str]) -> set[str]:
    """The tests that name something that changed, and those beside the commit's own."""
    tests = carrying.tests_in(text)
    stems = {
        word
        for name in names
        for word in (name.lower().replace("_", ""), *name.lower().split("_")[:1])
        if len(word) > 3
    }
    kept = {
        name
        for name, node in tests.items()
        if names & carrying.words_in(node)
        or any(stem in name.rpartition(".")[2].lower().replace("_", "") for stem in stems)
    }
    order = sorted({*tests, *changed})  # Related tests have like names.
    for index in (order.index(name) for name in changed):
        kept.update(order[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1])
    return kept & tests.keys()
