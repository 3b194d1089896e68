"""The tests that one commit adds or changes, as suites that may run on the release."""

from __future__ import annotations

from collections.abc import Iterator

from . import carrying, suites
from .exports import Read, with_the_releases_names
from .history import History
from .tree import Tree


class CommitTests:
    """`changed` has the names of the tests, by file."""

    def __init__(self, history: History, commit: str, paths: list[str], installed: Read) -> None:
        self.history, self.clone, self.commit, self.paths = history, history.clone, commit, paths
        self.installed, self.parent = installed, Tree(history, f"{commit}^").text
        self.changed = {
            path: tests
            for path in filter(suites.is_test_file, paths)
            if (tests := carrying.changed_tests(*self._sides(path)))
        }

    def suites(self) -> Iterator[suites.Suite]:
        """The tests in the release's files, and failing that in the commit's own."""
        earlier, library = None, self.history.target.library
        for read in (self._read_merged, self._read_later) if self.changed else ():
            tests = {
                path: with_the_releases_names(read(path), library, self.installed, self.parent)
                for path in self.changed
            }
            suite = suites.assemble(self.history, tests, set(self.clone.files(self.commit)), read)
            if suite != earlier:
                yield suite
            earlier = suite

    def _sides(self, path: str) -> tuple[str, str]:
        return self.clone.read(f"{self.commit}^", path), self.clone.read(self.commit, path)

    def _read_later(self, path: str) -> str:
        text = self.clone.read(self.commit, path)
        if not path.endswith(".py") or text == self.clone.read(self.history.release, path):
            return text
        return carrying.later_file(text, self.changed.get(path, []))

    def _read_merged(self, path: str) -> str:
        is_new = path not in self.clone.files(self.history.release)
        if is_new or (path in self.paths and path not in self.changed):
            return self._read_later(path)
        text = self.clone.read(self.history.release, path)
        if path in self.changed:
            return carrying.carry(text, *self._sides(path), self.changed[path])
        return text
