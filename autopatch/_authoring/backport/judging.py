"""The verdict on one commit."""

from __future__ import annotations

import ast
from typing import NamedTuple

from ..._base.report import Conflict, UsageError, first_few
from ..._edit.diff import FileDiff, parse_diff, render
from ..._edit.placing import apply_diff
from ..._edit.source import Draft
from ..._inspect import survey
from .. import target
from ..names import Library, missing_names
from . import novelty, proof
from .adapting import Adapted, Adapter
from .area import Area
from .bench import FAILS, Bench
from .clone import Commit
from .commit_tests import CommitTests
from .footprint import Footprint
from .history import History
from .lineage import Lineage
from .proof import NOT_AFFECTED, PROVED, UNPROVED, Proof
from .suites import Suite, is_test_file
from .tree import Tree

APPLIES, CONFLICT, REVERTED = "applies", "conflict", "reverted"
VERDICTS = (PROVED, "breaks", NOT_AFFECTED, UNPROVED, CONFLICT, "native", REVERTED)
# A commit that is not proved is not taken anyway, so `breaks` is sought less hard.
_SHARE_OF_THE_UNPROVED = 0.2
_MOST_TESTS = 12  # cases that lead the search for an adapted diff


class Judgement(NamedTuple):
    """With what is needed to write it as a patch.

    `covered_by` is an installed patch's id. `feature` says why it is more than a fix. `takes_from`
    is None unless the diff was adapted, and else has the earlier commits whose lines it holds.
    """

    verdict: str
    detail: str
    diff: str = ""
    files: dict[str, str] | None = None
    witnesses: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    covered_by: str | None = None
    feature: str | None = None
    takes_from: list[str] | None = None


class Placed(NamedTuple):
    """What reading a commit tells. `draft` is None unless it applies as it is."""

    judgement: Judgement
    paths: list[str] = []  # noqa: RUF012
    draft: Draft | None = None
    footprint: Footprint | None = None


class Judge:
    def __init__(self, history: History, area_seconds: float, is_thorough: bool) -> None:
        self.history, self.clone, self.area_seconds = history, history.clone, area_seconds
        self.is_thorough = is_thorough
        self.area, self.lineage = Area(history), Lineage(history)
        self.installed = Library(history.target.draft())
        records = survey.selection_of(history.target.library).records
        self.built_in = [e.entry.id for e in records if e.selected and e.entry.is_built_in]

    def place(self, commit: Commit) -> Placed:
        """It runs nothing. Raises GitError."""
        draft, text = self.installed.draft.next(), self.clone.diff(commit.hash)
        try:
            files = parse_diff(text.replace("\r\n", "\n"))
            if not (changes := self._changes_to_modules(files)):
                return Placed(Judgement(UNPROVED, "it changes no module of the package"))
        except target.NativeChange as change:
            return Placed(Judgement("native", str(change).partition(";")[0]))
        except UsageError as conflict:
            return Placed(Judgement(CONFLICT, str(conflict).partition(";")[0]))
        except ValueError as error:
            return Placed(Judgement(UNPROVED, f"its diff cannot be read: {error}"))
        paths = [file.name for file in files]
        footprint = Footprint(self.installed, Tree(self.history, f"{commit.hash}^"), changes)
        try:
            apply_diff(changes, draft)
        except Conflict as conflict:
            if absent := footprint.absent_code():
                return Placed(Judgement(NOT_AFFECTED, f"the release has no {first_few(absent)}"))
            return Placed(Judgement(CONFLICT, str(conflict)), paths, None, footprint)
        if not (diff := render(draft)):
            return Placed(Judgement(NOT_AFFECTED, "the release already contains it"))
        return Placed(Judgement(APPLIES, "", diff), paths, draft, footprint)

    def _changes_to_modules(self, files: list[FileDiff]) -> list[FileDiff]:
        inside = []
        for file in files:
            if is_test_file(file.name) and target.is_test(file.name):
                continue  # Some libraries ship their tests beside their modules.
            if self.history.in_package(file.name):
                old, new = (name and (self.history.in_package(name) or name) for name in file[:2])
                inside.append(file._replace(old=old, new=new))
            else:
                target.refuse_native(file.name)
        return target.sort_out(inside, self.history.target)[0]

    def judge(self, commit: Commit, bench: Bench, may_search: bool) -> Judgement:
        """Raises GitError, and without `may_search`, NeedsASearch."""
        as_it_is, paths, draft, footprint = self.place(commit)
        if not footprint:
            return as_it_is
        tests = CommitTests(self.history, commit.hash, paths, self.installed.text)
        if draft and (why := _why_unfit(draft)):
            as_it_is, draft = Judgement(CONFLICT, why), None
        if draft and _changes_only_prose(draft):
            return Judgement(UNPROVED, "it changes only comments or docstrings", as_it_is.diff)
        outcome = self._prove(bench, tests, as_it_is.diff) if draft else None
        if tests.changed and (not outcome or outcome.still_fails):
            adapter = Adapter(self.history, commit.hash, footprint, may_search)
            adapted = self._adapt(commit, bench, tests, adapter)
            if adapted and (not outcome or adapted.verdict == PROVED):
                return adapted
        return (
            self._conclude(commit, bench, tests, draft, outcome) if draft and outcome else as_it_is
        )

    def _prove(self, bench: Bench, tests: CommitTests, diff: str) -> Proof:
        first = None
        for suite in tests.suites():
            outcome = proof.prove(bench, suite, diff, self.area_seconds)
            if outcome.verdict != UNPROVED or outcome.is_final or outcome.needs_more:
                return outcome
            first = first or outcome
        return first or Proof(UNPROVED, "it has no test")

    def _adapt(
        self, commit: Commit, bench: Bench, tests: CommitTests, adapter: Adapter
    ) -> Judgement | None:
        """None where the tests show nothing, or no few lines of the commit's tree satisfy them."""
        for suite in tests.suites():
            run = bench.run(suite, [], seconds=self.area_seconds)
            if run.ends and run.passes(run.ends) and not run.problem:
                return Judgement(NOT_AFFECTED, "it does not apply, and its tests pass without it")
            failing = [
                e for e in run.having(*FAILS) if not novelty.lacks_a_name(run.ends[e], suite, "")
            ]
            if failing and not adapter.is_hopeless():
                adapted = adapter.adapt(bench, suite, proof.varied(failing)[:_MOST_TESTS])
                return adapted and self._judge_adapted(commit, bench, tests, suite, adapted)
            if failing or not (run.having("error") or run.having(*FAILS)):
                break
        return None

    def _judge_adapted(
        self, commit: Commit, bench: Bench, tests: CommitTests, suite: Suite, adapted: Adapted
    ) -> Judgement | None:
        if _why_unfit(adapted.draft):
            return None
        outcome = proof.prove(bench, suite, render(adapted.draft), self.area_seconds)
        if outcome.verdict != PROVED:
            return None
        judgement = self._conclude(commit, bench, tests, adapted.draft, outcome)
        earlier = [each.hash for each in self.lineage.authors(commit, adapted.foreign)]
        sources = f" with lines of {', '.join(each[:10] for each in earlier)}" * bool(earlier)
        return judgement._replace(
            detail=f"adapted{sources}; {judgement.detail}", takes_from=earlier
        )

    def _conclude(
        self, commit: Commit, bench: Bench, tests: CommitTests, draft: Draft, outcome: Proof
    ) -> Judgement:
        diff, suite, witnesses = render(draft), outcome.suite, outcome.witnesses
        if outcome.verdict == NOT_AFFECTED:
            return Judgement(NOT_AFFECTED, outcome.detail)
        # Tests that fail or cannot run are reason enough, unless the user may take it all the same.
        if outcome.needs_more or (tests.changed and not witnesses and not self.is_thorough):
            return Judgement(UNPROVED, outcome.detail, diff)
        seconds = self.area_seconds * (1 if witnesses else _SHARE_OF_THE_UNPROVED)
        broken, coverage = proof.regression(
            bench, self.area.suite(draft, tests.changed), diff, seconds
        )
        if broken:
            return Judgement("breaks", f"with it, {broken}")
        if not suite:
            return Judgement(UNPROVED, outcome.detail, diff)
        cover = self._cover(bench, suite, witnesses)
        detail = f"{outcome.detail}; {coverage}" + (f"; {cover} already covers it" if cover else "")
        feature = novelty.why_a_feature(commit, draft, outcome.detail)
        return Judgement(
            PROVED, detail, diff, suite.files, witnesses, suite.warnings, cover, feature
        )

    def _cover(self, bench: Bench, suite: Suite, tests: tuple[str, ...]) -> str | None:
        def passes(ids: list[str]) -> bool:
            return bench.run(suite, [], tests, beside=ids).passes(tests)

        is_covered = self.built_in and passes(self.built_in)
        return proof.first_that(passes, self.built_in) if is_covered else None


def _why_unfit(draft: Draft) -> str | None:
    """Its tests may pass although another of its lines uses what the release lacks."""
    try:
        draft.compile()
    except Conflict as conflict:
        return str(conflict)
    lacking = [str(each) for each in missing_names(draft) if each.certain]
    return f"{first_few(lacking, '; ')}, which the release lacks" if lacking else None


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
