"""Writing judged commits as patches, once they are seen to work together."""

from __future__ import annotations

import re
from pathlib import Path

from ..._base.report import Conflict
from ..._edit.diff import read_stored
from ..._edit.placing import apply_diff
from ..._inspect import survey
from .. import folders
from .bench import Bench
from .clone import Commit
from .history import History
from .judging import Judgement
from .proof import first_that
from .suites import Suite

_LICENCE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)[\w.-]*", re.IGNORECASE)


def name_of(commit: Commit) -> str:
    """Diffs apply in the order of their names, which is thus that of their dates."""
    return f"u{commit.date}_{commit.hash[:8]}_{folders.name_from(commit.subject)[:40]}".rstrip("_")


class Writer:
    def __init__(self, history: History, bench: Bench, catalogue: Path) -> None:
        self.history = history
        self.target = history.target
        self.bench = bench
        self.folder = catalogue / self.target.library
        self.catalogue = catalogue
        self.records = [
            each for each in survey.selection_of(self.target.library).records if each.selected
        ]
        self.built_in = [each.entry.id for each in self.records if each.entry.is_built_in]
        self.stored = {
            path.parent.name: path.read_text(encoding="utf-8-sig")
            for path in self.folder.glob(f"*/{folders.DIFF_FILE}")
        }

    def write(self, chosen: dict[Commit, Judgement]) -> dict[Commit, Path | str]:
        """For each commit its folder, or why it was not written."""
        commits = {name_of(commit): commit for commit in chosen}
        results: dict[str, Path | str] = {name: self.folder / name for name in commits}
        new = {name: chosen[commit] for name, commit in commits.items() if name not in self.stored}
        diffs = dict(self.stored)
        for name in list(new):
            if problem := self._clash(name, new[name].diff, diffs):
                results[name] = problem
            else:
                diffs[name] = new[name].diff
        for name in reversed(new):  # Of two that disagree, the older stays.
            if name in diffs and (quarrel := self._quarrel(name, new[name], diffs)):
                dropped, reason = quarrel
                dropped = dropped if dropped in new else name
                results[dropped] = reason
                del diffs[dropped]
        for name in new.keys() & diffs.keys():
            folders.create(self.folder / name, self._files(commits[name], new[name]))
        return {commits[name]: result for name, result in results.items()}

    def _clash(self, name: str, diff: str, others: dict[str, str]) -> str | None:
        """Which patch would stop applying, or keep this one from it."""
        before, after = self._idle(others), self._idle(others | {name: diff})
        if name not in after:
            return next((f"it touches the same lines as {each}" for each in after - before), None)
        earlier = sorted(each for each in others if each < name)

        def is_blocked(names: list[str]) -> bool:
            return name in self._idle({each: others[each] for each in names} | {name: diff})

        return f"it touches the same lines as {first_that(is_blocked, earlier)}"

    def _idle(self, diffs: dict[str, str]) -> set[str]:
        """The diffs that change nothing and the installed edits that fail, when all are on."""
        draft, idle = self.target.draft(), set()
        for name, text in sorted(diffs.items()):
            attempt = draft.next()
            try:
                idle |= (
                    set()
                    if apply_diff(read_stored(text.encode(), draft.library), attempt)
                    else {name}
                )
                draft = attempt
            except Conflict:
                idle.add(name)
        return idle

    def _quarrel(
        self, name: str, judgement: Judgement, diffs: dict[str, str]
    ) -> tuple[str, str] | None:
        """Its tests must pass with every patch on, and fail with just this one off."""
        tests, suite = list(judgement.witnesses), Suite(judgement.files or {}, [])
        others = [*self.built_in, *sorted(diffs.keys() - {name})]

        def passes(names: list[str]) -> bool:
            chosen = {each: diffs[each] for each in names if each in diffs}
            return self.bench.run(suite, chosen, tests, beside=names).passes(tests)

        if not (tests and others):
            return None
        if not passes([*others, name]):
            rival = first_that(lambda names: not passes([*names, name]), others)
            later = max(name, rival) if rival in diffs else name
            return later, f"together with {rival if later == name else name}, {tests[0]} fails"
        if not judgement.covered_by and passes(others):
            return name, f"{first_that(passes, others)} already covers it"
        return None

    def _files(self, commit: Commit, judgement: Judgement) -> dict[str, str]:
        clone = self.history.clone
        address = clone.web_address()
        story = (
            f"{commit.subject}\n\nUpstream's commit {commit.hash}, {judgement.verdict} on"
            f" {self.target}: {judgement.detail}.\n\nThe diff and the tests are upstream's, under"
            " upstream's licence."
        )
        link = address and f"{address}/commit/{commit.hash}"
        files = folders.diff_patch(self.target, judgement.diff, story, "wrong-result", link, 0)
        licences = filter(_LICENCE.fullmatch, clone.files(commit.hash))
        files |= {name: clone.read(commit.hash, name) for name in licences}
        if judgement.witnesses:
            files |= folders.tests_reproducer(judgement.files or {}, list(judgement.witnesses))
        return files
