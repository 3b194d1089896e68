"""The verdict on one commit."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from ..._base.report import Conflict, UsageError
from ..._edit.diff import FileDiff, parse_diff, render
from ..._edit.placing import apply_diff
from ..._edit.source import Draft
from ..._inspect import survey
from .. import target
from . import carrying, proof, suites
from .area import Area
from .bench import Bench
from .clone import Commit, GitError
from .history import History
from .proof import NOT_AFFECTED, PROVED, UNPROVED

VERDICTS = (PROVED, "breaks", NOT_AFFECTED, UNPROVED, "conflict", "native")
# A commit that is not proved is not taken anyway, so `breaks` is sought less hard.
_SHARE_OF_THE_UNPROVED = 0.2


class Judgement(NamedTuple):
    """With what is needed to write it as a patch. `covered_by` is an installed patch's id."""

    verdict: str
    detail: str
    diff: str = ""
    files: dict[str, str] | None = None
    witnesses: tuple[str, ...] = ()
    covered_by: str | None = None


class Judge:
    def __init__(self, history: History, bench: Bench, area_seconds: float) -> None:
        self.history = history
        self.clone = history.clone
        self.bench = bench
        self.area = Area(history)
        self.area_seconds = area_seconds
        records = survey.selection_of(history.target.library).records
        self.built_in = [
            each.entry.id for each in records if each.selected and each.entry.is_built_in
        ]

    def judge(self, commit: Commit) -> Judgement:
        draft = self.history.target.draft()
        try:
            files = parse_diff(self.clone.diff(commit.hash).replace("\r\n", "\n"))
            if not (changes := self._changes_to_modules(files)):
                return Judgement(UNPROVED, "it changes no module of the package")
            apply_diff(changes, draft)
            draft.compile()
            diff = render(draft)
        except target.NativeChange as change:
            return Judgement("native", str(change))
        except (GitError, ValueError) as error:
            return Judgement(UNPROVED, f"its diff cannot be read: {error}")
        except (Conflict, UsageError) as conflict:
            return Judgement("conflict", str(conflict))
        if not diff:
            return Judgement(NOT_AFFECTED, "the release already contains it")
        if _changes_only_prose(draft):
            return Judgement(
                UNPROVED, "it has no test, and changes only comments or docstrings", diff
            )

        paths = [file.name for file in files]
        changed = {
            path: tests
            for path in filter(suites.is_test_file, paths)
            if (tests := carrying.changed_tests(*self._sides(commit, path)))
        }
        outcome, suite = self._prove(commit, changed, paths, diff)
        if outcome.verdict == NOT_AFFECTED:
            return Judgement(NOT_AFFECTED, outcome.detail)
        if outcome.needs_more:
            return Judgement(UNPROVED, outcome.detail, diff)
        seconds = self.area_seconds * (1 if outcome.witnesses else _SHARE_OF_THE_UNPROVED)
        broken, coverage = proof.regression(
            self.bench, self.area.suite(draft, changed), diff, seconds
        )
        if broken:
            return Judgement("breaks", f"with it, {broken}")
        if not (suite and outcome.witnesses):
            return Judgement(UNPROVED, outcome.detail, diff)
        cover = self._cover(suite, list(outcome.witnesses))
        detail = f"{outcome.detail}; {coverage}" + (f"; {cover} already covers it" if cover else "")
        return Judgement(PROVED, detail, diff, suite.files, outcome.witnesses, cover)

    def _changes_to_modules(self, files: list[FileDiff]) -> list[FileDiff]:
        inside = []
        for file in files:
            if self.history.in_package(file.name):
                old, new = (name and (self.history.in_package(name) or name) for name in file[:2])
                inside.append(file._replace(old=old, new=new))
            else:
                target.refuse_native(file.name)
        return target.sort_out(inside, self.history.target)[0]

    def _sides(self, commit: Commit, path: str) -> tuple[str, str]:
        return self.clone.read(f"{commit.hash}^", path), self.clone.read(commit.hash, path)

    def _prove(
        self, commit: Commit, changed: dict[str, list[str]], paths: list[str], diff: str
    ) -> tuple[proof.Proof, suites.Suite | None]:
        first = None
        for suite in self._suites(commit, changed, paths) if changed else ():
            outcome = proof.prove(self.bench, suite, diff, self.area_seconds)
            if outcome.verdict != UNPROVED or outcome.is_final or outcome.needs_more:
                return outcome, suite
            first = first or outcome
        return first or proof.Proof(UNPROVED, "it has no test"), None

    def _suites(
        self, commit: Commit, changed: dict[str, list[str]], paths: list[str]
    ) -> Iterator[suites.Suite]:
        """The tests in the release's files, and failing that in the commit's own."""
        release, known = self.history.release, set(self.clone.files(commit.hash))

        def read_later(path: str) -> str:
            text = self.clone.read(commit.hash, path)
            if not path.endswith(".py") or text == self.clone.read(release, path):
                return text
            return carrying.later_file(text, changed.get(path, []))

        def read_merged(path: str) -> str:
            if path not in self.area.known or (path in paths and path not in changed):
                return read_later(path)
            text = self.clone.read(release, path)
            return (
                carrying.carry(text, *self._sides(commit, path), changed[path])
                if path in changed
                else text
            )

        earlier = None
        for read in (read_merged, read_later):
            suite = suites.assemble(
                self.history, {path: read(path) for path in changed}, known, read
            )
            if suite != earlier:
                yield suite
            earlier = suite

    def _cover(self, suite: suites.Suite, tests: list[str]) -> str | None:
        def passes(ids: list[str]) -> bool:
            return self.bench.run(suite, {}, tests, beside=ids).passes(tests)

        return (
            proof.first_that(passes, self.built_in)
            if self.built_in and passes(self.built_in)
            else None
        )


def _changes_only_prose(draft: Draft) -> bool:
    def code(text: str) -> str:
        tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ""
        return ast.dump(tree)

    return all(
        source and source.on_disk is not None and code(source.text) == code(source.on_disk)
        for source in draft.changed.values()
    )
