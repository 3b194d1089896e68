"""From a failing command to a proved patch in the team's folder."""

from __future__ import annotations

import itertools
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from .._base.report import UsageError, first_few
from .._base.versions import parse
from .._edit.source import Draft
from . import drafts, folders, reproducers, sources, target
from .names import Library
from .search import dormant, libraries, ranking
from .search.diagnosis import has_crashed, seems_compiled
from .search.finder import Finder
from .search.front import Front, Group
from .search.ladder import IndexLadder, Ladder
from .search.oracle import Oracle, Wavers
from .search.trials import Diff, OutOfTime, Trials
from .stack import Stack
from .target import Target

_MOST_LIBRARIES, _LEAST_SHARE = 3, 0.03
_MOST_REFUSALS = 3
_EARLIER = 0.2  # the priority of a regression, beside that of a later fix


@dataclass
class Request:
    command: list[str]
    catalogue: Path
    library: str | None = None
    source: str | None = None
    check: list[str] | None = None
    name: str | None = None
    minutes: float = 15
    cores: int = 1


@dataclass
class Result:
    """`folder` is None unless a patch was written. `why_not` then says why."""

    library: str | None = None
    version: str | None = None
    release: str | None = None
    functions: list[str] = field(default_factory=list)
    lines: int = 0
    diff: str | None = None
    folder: str | None = None
    why_not: str | None = None
    mended_by: list[str] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tried: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    in_compiled_code: bool | None = None
    trials: int = 0


class Fixer:
    """`tell` gets findings as they come, and `say` gets progress."""

    def __init__(
        self, request: Request, tell: Callable[[str], None], say: Callable[[str], None]
    ) -> None:
        self.request, self.tell, self.say = request, tell, say
        self.result = Result()
        self.trials = Trials(request.minutes)

    def run(self) -> Result:
        """Raises UsageError."""
        try:
            self._search()
        except Wavers as wavers:
            self.result.why_not = str(wavers)
        except OutOfTime:
            self.result.why_not = (
                f"no fix was found in {self.request.minutes:g} minutes. The same command goes on"
                " from here; --max-minutes gives it longer"
            )
        finally:
            self.trials.close()
        self.result.trials = self.trials.count
        return self.result

    def _search(self) -> None:
        request, result = self.request, self.result
        self.trials.named = named = self._named_libraries()
        given = {each.library: self._given_source(each) for each in named}
        self.say(f"Running {shlex.join(request.command)}")
        oracle = Oracle(request.command, self.trials, request.cores)
        words = ranking.Vocabulary(oracle.trace, oracle.texts, oracle.failure.output)
        weights = ranking.function_weights(oracle.trace, words)
        suspected = self._suspected_libraries(
            oracle, libraries.ranked(oracle.trace, weights, words), named
        )
        first = suspected[0][0]
        result.library, result.version = first.library, first.version
        scripts = (os.path.basename(word) for word in request.command[1:] if ".py" in word)
        self.tell(
            f"{next(scripts, 'The command')} fails with {first} (3 of 3 runs):"
            f" {oracle.failure.last_line[:200]}"
        )
        result.mended_by, sentence = dormant.menders(oracle, [each for each, _ in suspected])
        if sentence:
            self.tell(f"{sentence} Looking for upstream's fix all the same.")

        fronts = {}
        for library, share in suspected:
            stack = Stack(library, request.catalogue)
            for ladder, priority in self._ladders(library, given.get(library.library)):
                suspects = ranking.suspects_in(
                    library.library, oracle.trace, weights, words, Library(stack.below()).text
                )
                front = Front(library, stack.below(), stack.next_order(), ladder, suspects, words)
                fronts[front] = share * priority
        finder = Finder(oracle, self.say)
        try:
            self._take_the_first_that_holds(oracle, finder, fronts)
        finally:
            for front, group in finder.tried:
                tried = result.tried.setdefault(front.target.library, {})
                for key, new in (
                    ("releases", [group.rung.release.label]),
                    ("functions", group.scopes),
                ):
                    tried[key] = list(dict.fromkeys(tried.get(key, []) + new))
            if not result.folder:
                result.in_compiled_code = seems_compiled(oracle.trace, oracle.failure.status)
        oracle.forget()

    def _ladders(self, library: Target, given: sources.Folder | None) -> list[tuple[Ladder, float]]:
        if source := given or self._given_source(library):
            return [(Ladder(source), 1)]
        index = sources.Index(library, self.trials.scratch, self.trials.seconds_left, self.say)
        return [(IndexLadder(index, False), 1), (IndexLadder(index, True), _EARLIER)]

    def _take_the_first_that_holds(
        self, oracle: Oracle, finder: Finder, fronts: dict[Front, float]
    ) -> None:
        refusals = []
        for front, fix in itertools.islice(finder.fixes(fronts), _MOST_REFUSALS):
            stack, draft = Stack(front.target, self.request.catalogue), fix.draft()
            assert draft
            diff = front.diff_of(draft)
            if not (why := self._refusal(oracle, stack, draft, diff)):
                return self._write(oracle, stack, fix, diff)
            refusals.append(
                f"{front.target.library} {fix.rung.release.label} changes {first_few(fix.scopes)}"
                f" so that the command passes, but {why}"
            )
            self.say(f"  Refused: {why}")
        if not any(front.rungs for front in fronts) and (
            problem := next(iter(fronts)).ladder.problem
        ):
            raise problem
        self.result.why_not = [*refusals, "no release has a change that makes the command pass"][0]
        return None

    def _suspected_libraries(
        self, oracle: Oracle, masses: dict[str, float], named: list[Target]
    ) -> list[tuple[Target, float]]:
        """Each with its share of the suspicion, beside the first one's."""
        ending = f"It ends with: {oracle.failure.last_line}"
        if not oracle.trace.processes:
            raise UsageError(
                "the command starts no Python of this environment in which autopatch is active, so"
                f" no patch could mend it. {ending}"
            )
        wanted = [each.library for each in named]
        names = [name for name in masses if name in wanted or not wanted]
        targets = [*filter(None, map(target.installed, names[: 2 * _MOST_LIBRARIES]))]
        if not targets:
            subject = " or ".join(wanted) or "an installed library"
            raise UsageError(f"the command runs no code of {subject}. {ending}")
        targets = targets[: 1 if self.request.source else _MOST_LIBRARIES]
        shares = [(each, masses[each.library] / masses[targets[0].library]) for each in targets]
        return [(each, share) for each, share in shares if share >= _LEAST_SHARE]

    def _refusal(self, oracle: Oracle, stack: Stack, draft: Draft, diff: Diff) -> str | None:
        try:
            self.result.notes = drafts.checked(draft, stack).notes
        except UsageError as error:
            return str(error)
        self.say("Proving it")
        if why := oracle.disproof(diff):
            return why
        if check := self.request.check:
            self.say(f"Running {shlex.join(check)}")
            if not (outcome := self.trials.run(check, [diff])).passed:
                also = " (and without it)" * (not self.trials.run(check, []).passed)
                return f"--check fails with it{also}: {outcome.last_line}"
        return None

    def _named_libraries(self) -> list[Target]:
        request = self.request
        if request.library:
            return [target.named(request.library)]
        if not request.source or not _is_a_path(request.source):
            return []
        found = [
            *filter(
                None, map(target.installed, dict.fromkeys(sources.libraries_in(request.source)))
            )
        ]
        if not found:
            raise UsageError(f"{request.source} holds no library that is installed here")
        return found

    def _given_source(self, library: Target) -> sources.Folder | None:
        source = self.request.source
        if source and _is_a_path(source):
            return sources.from_path(source, library, self.trials.scratch)
        index = sources.Index(library, self.trials.scratch, self.trials.seconds_left, self.say)
        return index.release(source.removeprefix("v")) if source else None

    def _write(self, oracle: Oracle, stack: Stack, fix: Group, diff: Diff) -> None:
        request, result, library = self.request, self.result, stack.target
        release = fix.rung.release
        assert isinstance(release, sources.Folder)
        result.library, result.version, result.release = (
            library.library,
            library.version,
            release.label,
        )
        changes = sorted(
            fix.rung.with_needs(fix.changes),
            key=lambda e: (e not in fix.changes, e.file, e.splice.start),
        )
        result.functions = list(
            dict.fromkeys(e.scope or e.file for e in changes if e.functions or e in fix.changes)
        )
        result.diff = diff.text
        result.lines = len(re.findall(r"(?m)^[-+](?!\+\+ [b/]|-- [a/])", result.diff))
        result.checked = ["it passes in 3 of 3 fresh runs", "every name that it uses exists"]
        if any(each.kind == "signature" for each in changes):
            result.checked.append(f"the calls in {library.library} fit its new parameters")
        result.checked += [f"`{shlex.join(request.check)}` passes"] if request.check else []
        result.not_checked = ["inputs that the command does not try", "upstream's tests"]
        result.not_checked += [] if request.check else ["your own tests (name them with --check)"]

        files, left_out = reproducers.files_for(oracle)
        if left_out:
            result.notes.append(
                f"The reproducer lacks {first_few(left_out)}: hidden, git-ignored or above 1 MiB."
            )
        if not (licences := release.licences()):
            result.notes.append(
                f"{library.library} {release.label} has no licence file to keep with the diff."
            )
        story = (
            f"{first_few(result.functions)} as in {library.library} {release.label}.\n\n"
            f"Without it, on {library}: {_portable(oracle.failure.last_line)}\n\n"
            "`autopatch fix` took these lines from that release. They are upstream's, under"
            " upstream's licence."
        )
        kind = "crash" if has_crashed(oracle.trace, oracle.failure.status) else "wrong-result"
        files |= licences | folders.diff_patch(library, result.diff, story, kind, None, diff.order)
        stem = request.name or folders.name_from(
            " ".join(ranking.parts_of(result.functions[0], stem=False))
        )
        taken = {each.entry.name for each in stack.selection.records}
        names = (stem + f"_{number}" * (number > 1) for number in range(1, len(taken) + 2))
        name = request.name or next(each for each in names if each not in taken)
        folder = request.catalogue / library.library / name
        folders.create(folder, files)
        result.folder = str(folder)
        if origin := stack.selection.settings.disables(f"{library.library}.{name}", kind):
            result.notes.append(f"The new patch is not in force here, since {origin} turns it off.")


def _is_a_path(source: str) -> bool:
    return os.path.lexists(source) or not parse(source)


def _portable(line: str) -> str:
    """The story is committed, so it keeps no folder of this machine."""
    return re.sub(r"(?<![\w.])/(?:[^\s/'\"]+/)+", "", line)[:200]
