"""Writing judged commits as patches, once they are seen to work together."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..._base.report import Conflict, UsageError
from ..._edit.diff import read_stored
from ..._edit.placing import apply_diff
from ..._edit.source import Draft
from .. import drafts, folders
from ..sources import LICENCE
from ..stack import Stack, diffs_of
from .bench import Bench
from .clone import Commit
from .history import History
from .judging import Judgement
from .proof import first_that
from .suites import Suite


def name_of(commit: Commit) -> str:
    return f"{folders.name_from(commit.subject)[:48].rstrip('_')}_{commit.hash[:8]}"


class Writer:
    """With `are_named`, a commit is written even where it takes the place of a built-in patch."""

    def __init__(self, history: History, bench: Bench, catalogue: Path, are_named: bool) -> None:
        self.history, self.target, self.bench = history, history.target, bench
        self.folder, self.are_named = catalogue / self.target.library, are_named
        self.stack = Stack(self.target, catalogue)
        records = self.stack.selection.records
        self.built_in = [e.entry.id for e in records if e.selected and e.entry.is_built_in]
        # They need not be installed yet, so the trials take them as diffs.
        self.stored = {
            each.entry.name: path.read_text(encoding="utf-8-sig")
            for each in self.stack.records
            if diffs_of(each) and (path := Path(each.entry.folder, folders.DIFF_FILE)).exists()
        }

    def write(self, chosen: dict[Commit, Judgement], jobs: int) -> dict[Commit, Path | str]:
        """For each commit, oldest first, its folder or why it was not written."""
        commits = {name_of(commit): commit for commit in chosen}
        results: dict[str, Path | str] = {
            name: next(self.folder.glob(f"*_{commit.hash[:8]}*"), self.folder / name)
            for name, commit in commits.items()
        }
        new = {name: chosen[c] for name, c in commits.items() if not Path(results[name]).exists()}
        results |= (clashes := self._clashes(new))
        new = {name: each for name, each in new.items() if name not in clashes}
        with ThreadPoolExecutor(jobs) as pool:
            try:
                doubts = [*pool.map(lambda name: self._is_in_doubt(name, new), new)]
            except BaseException:
                self.bench.trials.processes.stop()
                raise
        # Of two that disagree, the older stays.
        for name in reversed([name for name, doubt in zip(new, doubts, strict=True) if doubt]):
            if name in new and (quarrel := self._quarrel(name, new)):
                results[quarrel[0]] = quarrel[1]
                del new[quarrel[0]]
        results |= (clashes := self._clashes(new))
        for order, name in enumerate(new, self.stack.next_order()):
            if name not in clashes:
                folders.create(self.folder / name, self._files(commits[name], new[name], order))
        return {commits[name]: result for name, result in results.items()}

    def _clashes(self, new: dict[str, Judgement]) -> dict[str, str]:
        """Those that cannot go on top of the earlier ones, or that would make another fail."""
        found, diffs, below = {}, dict(self.stored), self.stack.below()
        for name, judgement in new.items():
            if not (draft := self._on(below, [judgement.diff])):
                rival = self._rival(judgement.diff, diffs) if diffs else "another patch"
                found[name] = f"it touches the same lines as {rival}"
                continue
            try:
                drafts.checked(draft, self.stack)
            except UsageError as error:
                found[name] = str(error)
                continue
            if (displaced := self.stack.knocked_out(draft)) and not self.are_named:
                found[name] = f"it touches the same lines as {next(iter(displaced)).entry.id}"
            else:
                diffs[name], below = judgement.diff, draft.next()
        return found

    def _rival(self, diff: str, others: dict[str, str]) -> str:
        def is_blocked(names: list[str]) -> bool:
            return not self._on(self.target.draft(), [*map(others.__getitem__, names), diff])

        return first_that(is_blocked, list(others))

    @staticmethod
    def _on(draft: Draft, diffs: list[str]) -> Draft | None:
        """The last diff's draft, or None if one conflicts or changes nothing."""
        try:
            for text in diffs:
                if not apply_diff(read_stored(text.encode(), draft.library), draft := draft.next()):
                    return None
        except Conflict:
            return None
        return draft

    def _passes(self, name: str, new: dict[str, Judgement], on: list[str]) -> bool:
        """Whether its tests pass with just these patches."""
        judgement, diffs = new[name], self.stored | {key: each.diff for key, each in new.items()}
        suite = Suite(judgement.files or {}, [], judgement.warnings)
        chosen = [diff for key, diff in diffs.items() if key in on]
        run = self.bench.run(suite, chosen, judgement.witnesses, beside=on)
        return run.passes(judgement.witnesses)

    def _others(self, name: str, new: dict[str, Judgement]) -> list[str]:
        return [each for each in (*self.built_in, *self.stored, *new) if each != name]

    def _is_in_doubt(self, name: str, new: dict[str, Judgement]) -> bool:
        """Its tests must pass with every patch on, and fail with just this one off."""
        if not (new[name].witnesses and (others := self._others(name, new))):
            return False
        is_idle = not new[name].covered_by and self._passes(name, new, others)
        return is_idle or not self._passes(name, new, [*others, name])

    def _quarrel(self, name: str, new: dict[str, Judgement]) -> tuple[str, str] | None:
        """The patch to leave out, and why."""
        others = self._others(name, new)
        if not self._passes(name, new, [*others, name]):
            rival = first_that(lambda on: not self._passes(name, new, [*on, name]), others)
            later, other = sorted((name, rival), key=lambda e: -[*new].index(e) if e in new else 1)
            return later, f"together with {other}, {new[name].witnesses[0]} fails"
        if others and not new[name].covered_by and self._passes(name, new, others):
            cover = first_that(lambda on: self._passes(name, new, on), others)
            return name, f"{cover} already covers it"
        return None

    def _files(self, commit: Commit, judgement: Judgement, order: int) -> dict[str, str]:
        clone = self.history.clone
        address = clone.web_address()
        story = (
            f"{commit.subject}\n\nUpstream's commit {commit.hash}, {judgement.verdict} on"
            f" {self.target}: {judgement.detail}.\n\nThe diff and the tests are upstream's, under"
            " upstream's licence."
        )
        link = address and f"{address}/commit/{commit.hash}"
        files = folders.diff_patch(self.target, judgement.diff, story, "wrong-result", link, order)
        licences = filter(LICENCE.fullmatch, clone.files(commit.hash))
        files |= {name: clone.read(commit.hash, name) for name in licences}
        if judgement.witnesses:
            tests = list(judgement.witnesses)
            files |= folders.tests_reproducer(judgement.files or {}, tests, judgement.warnings)
        return files
