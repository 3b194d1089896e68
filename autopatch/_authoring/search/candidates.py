"""The changes of one other release that could be the fix, for the functions under suspicion."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable

from ..._base.report import Conflict
from ..._edit.source import Draft, module_of, span_of
from ..names import Library
from ..references import assigned_by, parameter_names
from .changes import FUNCTIONS, Change
from .comparison import Comparison, Release, drafted, scopes_of, side_of
from .needs import Needs
from .ranking import Suspect, Vocabulary
from .weighing import change_weight

_FEATURE = 0.25


class Candidates:
    """`weights` has each settled change on the command's path whose needs can be met."""

    def __init__(
        self, installed: Library, release: Release, words: Vocabulary | None = None
    ) -> None:
        self.installed, self.release, self.words = installed, release, words
        self.comparison = Comparison(installed, release)
        self.needs = Needs(self.comparison)
        self.weights: dict[Change, float] = {}
        self._raw: dict[Change, float] = {}
        self._unsettled: dict[Change, float] = {}

    def consider(self, suspect: Suspect) -> bool:
        """Whether the release changes anything there."""
        own = self.comparison.changes(suspect.file, suspect.scope)
        live = [e for e in own if suspect.lines is None or not suspect.lines.isdisjoint(e.triggers)]
        # What upstream changed in one run belongs together, even if only some of it ran.
        blocks = {each.block for each in live}
        found = {
            each: len(blocks) ** -0.2 for each in own if each.block in blocks and suspect.scope
        }
        found |= dict.fromkeys(self._around(suspect), 0.4)
        lines = side_of(self.installed.text(suspect.file)).lines
        for change, share in found.items():
            looks = change_weight(change, self.words, lines) if self.words else 1
            if any(change.splice.start < n <= change.splice.end for n in suspect.failing):
                looks = 1.5 * max(looks, 1)
            weight = suspect.weight * share * looks
            if change not in self.weights or weight > self._raw[change]:
                self._raw[change] = self._unsettled[change] = max(self._raw.get(change, 0), weight)
        return bool(found)

    def settle(self, is_wanted: Callable[[Change, float], bool]) -> None:
        """Work out what the wanted changes need, which is slow, and give them their weights."""
        blocks = {e.block for e, weight in self._unsettled.items() if is_wanted(e, weight)}
        for change in [each for each in self._unsettled if each.block in blocks]:
            weight = self._unsettled.pop(change)
            if closure := self.needs.closure(change):
                weight /= (1 + sum(each.size for each in closure) / 60) ** 0.5
                self.weights[change] = weight * (_FEATURE if self._offers_more(closure) else 1)

    def _offers_more(self, closure: Iterable[Change]) -> bool:
        """Whether it serves a new parameter, which the command does not pass."""
        old, new = (
            {
                name
                for e in closure
                if e.kind == "signature"
                for name in parameter_names(getattr(e, side)[0])
            }
            for side in ("old", "new")
        )
        return bool(self.words and new - old and self.words.keywords.isdisjoint(new - old))

    def heaviest_unsettled(self) -> float:
        return max(self._unsettled.values(), default=0)

    def _around(self, suspect: Suspect) -> list[Change]:
        """The constants, class attributes, registrations and new methods that concern it."""
        file, text = suspect.file, self.installed.text(suspect.file)
        nodes = scopes_of(text).get(suspect.scope)
        if not nodes or text == self.release.text(file) or not self.release.text(file):
            return []
        lines = side_of(text).lines
        rows = [
            lines[n - 1]
            for n in (span_of(nodes[0]) if suspect.scope else suspect.lines or ())
            if n <= len(lines)
        ]
        names = set(re.findall(r"\w+", " ".join(rows))) | (
            self.words.mentioned if self.words else set()
        )
        owner = (
            suspect.scope.rpartition(".")[0] if isinstance(nodes[0], FUNCTIONS) else suspect.scope
        )
        found = []
        for scope in {"", owner}:
            for change in [
                *self.comparison.changes(file, scope),
                *self.needs.additions(file, scope),
            ]:
                statement = change.new[0]
                subjects = {*assigned_by(statement), getattr(statement, "name", "")} - {""}
                if isinstance(statement, FUNCTIONS) and scope:
                    # Nothing installed calls a new method, unless it is special or overrides one.
                    is_called = statement.name.startswith("__") or statement.name in names
                    found += [change] * bool(
                        is_called
                        or self.installed.member(f"{module_of(file)}.{scope}", statement.name)
                    )
                    continue
                if not subjects:
                    subjects = {
                        each.id for each in ast.walk(statement) if isinstance(each, ast.Name)
                    }
                    subjects &= self.needs.own_globals(file)
                found += [change] * bool(subjects & names)
        return found

    def with_needs(self, changes: Iterable[Change]) -> set[Change]:
        return {need for change in changes for need in self.needs.closure(change) or ()}

    def draft(self, changes: Iterable[Change]) -> Draft | None:
        """None if the result would not compile."""
        try:
            return drafted(self.installed.draft, self.with_needs(changes))
        except Conflict:
            return None
