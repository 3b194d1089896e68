"""The release's own tests around a change."""

from __future__ import annotations

import ast
import posixpath
import re

from ..._edit.source import Draft, definitions_in, module_of, span_of
from ..names import bindings_of
from ..references import assigned_by
from . import carrying, suites
from .history import History

_WHOLE_SUITE_BYTES = 100_000  # A suite or a file this small is run whole.
_WHOLE_FILE_BYTES = 12_000
_MOST_FILES = 2  # for each reason that speaks for a file
_NEIGHBOURS = 3  # on each side of a test that the commit changed
_WHOLE_SUITE_FILES = 40


class Area:
    def __init__(self, history: History) -> None:
        self.history = history
        self.known = set(history.clone.files(history.release))
        self.paths = sorted(filter(suites.is_test_file, self.known))
        self._is_small = len(self.paths) < _WHOLE_SUITE_FILES and (
            sum(len(self._read(path)) for path in self.paths) < _WHOLE_SUITE_BYTES
        )

    def _read(self, path: str) -> str:
        return self.history.clone.read(self.history.release, path)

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
            # One test at least shows whether the file can still be imported.
            others = [name for name in carrying.tests_in(text) if name not in changed.get(path, ())]
            if kept := kept.intersection(others) or set(others[:1]):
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
        paths = self.history.clone.files_with(self.history.release, sorted(names), folders, "-w")
        return [path for path in self.paths if path in paths]


def _words(name: str) -> list[str]:
    words = re.findall(r"[a-z0-9]+", name.lower())
    return [word for word in words if word not in ("test", "tests", "src", "py")] or [""]


def _changed_names(draft: Draft) -> set[str]:
    """The functions and classes that hold a changed line, and the globals that change or go."""
    found = set()
    for file, source in draft.changed.items():
        before = draft.before(file)
        old, new = (carrying.parse(each.text if each else "") for each in (before, source))
        found |= bindings_of(old, file).keys() - bindings_of(new, file).keys()
        firsts = {mark.first for mark in source.marks} if source else set()
        found |= {e for node in new.body if firsts & {*span_of(node)} for e in assigned_by(node)}
        found |= {name for name, node in definitions_in(new) if firsts & {*span_of(node)}}
        found |= {name for name, _ in definitions_in(old)} - {e for e, _ in definitions_in(new)}
    return {name.rpartition(".")[2].strip("_") for name in found if not name.endswith("__")} - {""}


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
