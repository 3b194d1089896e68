"""Finding one change of a hunk in a file that has drifted, by its scope and its statements."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any, NamedTuple

from .._base.report import Conflict
from .outline import DEFINITION, OWN_HEADING, Outline, Tokens, indent_of, tokens_of
from .source import Splice

if TYPE_CHECKING:
    from .diff import Hunk

_IMPORT = re.compile(r"\s*(?:from\s+[\w.]+\s+)?import\s[^(]*$|\s*(?:#.*)?$")
_CONTEXT = 12  # lines on each side of a change that are compared
_SLACK = 2  # lines by which a similar passage may have grown or shrunk


class Match(NamedTuple):
    """A place for the change's old tokens, with the context lines that match on each side."""

    at: int  # the index of a token of the file
    before: int
    after: int

    @property
    def context(self) -> int:
        return self.before + self.after


class Change:
    """One run of changed lines. `lines[start:end]` are its old lines, among their context."""

    def __init__(self, outline: Outline, hunk: Hunk, run: tuple[int, int]) -> None:
        self.outline, self.hunk, self.run = outline, hunk, run
        body = hunk.lines[run[0] : run[1]]
        self.old, self.new = ([text for mark, text in body if mark == sign] for sign in "-+")
        self.above = [text for mark, text in hunk.lines[: run[0]] if mark != "+"]
        self.below = [text for mark, text in hunk.lines[run[1] :] if mark != "+"]
        self.lines = [*self.above[-_CONTEXT:], *self.old, *self.below[:_CONTEXT]]
        self.start = len(self.above[-_CONTEXT:])
        self.end = self.start + len(self.old)
        self.tokens = Tokens(self.lines)
        self.own = range(self.tokens.first[self.start], self.tokens.first[self.end])
        code = [line for line in self.old + self.new if tokens_of(line)]
        self.has_code = bool(code)
        self.indent = indent_of((code or [*filter(str.strip, self.old + self.new), ""])[0])
        # The hunk shows these definitions around the change, and no line less indented than this.
        self.names: list[str] = []
        self.floor = self.indent
        for line in reversed(self.above):
            if indent_of(line) < self.floor and tokens_of(line):
                self.floor = indent_of(line)
                self.names[:0] = [found[1]] if (found := DEFINITION.match(line)) else []
        own, git = OWN_HEADING.match(hunk.heading), DEFINITION.match(hunk.heading)
        self.qualified = own[1].split(".") if own else []
        self.heading = git[1] if git else ""

    def scope_verdict(self, chain: list[Any]) -> int:
        """0 if the change is not in these definitions, 1 if it may be, and 2 if it names them."""
        outer = chain[: len(chain) - len(self.names)]
        if [node.name for node in chain[len(outer) :]] != self.names:
            return 0
        if not self.floor or any(node.col_offset >= self.floor for node in outer):
            return 0 if outer else 2
        names = [node.name for node in outer]
        if self.qualified:
            # The hunk may start in the definition before the one that it changes.
            is_left = (outer[-1].body[0].col_offset if outer else 0) >= self.floor
            return 2 * (names == self.qualified[: len(names) if is_left else None])
        if not self.heading or self.heading in names:
            return 1 + (names[-1:] == [self.heading])
        # With `diff=python`, git names the last definition above the hunk, even one that has ended.
        siblings = self.outline.scopes_named[self.heading]
        return int(bool(outer) and any(outer[-1] in scope.chain for scope in siblings))

    def regions(self) -> list[range]:
        """The lines in which the change may lie."""
        name = (self.names or self.qualified[:1] or [self.heading])[-1]
        if not (name and self.indent):
            return [range(len(self.outline.lines))]
        scopes = self.outline.scopes_named[name]
        nodes = {scope.node if self.names else scope.chain[0] for scope in scopes}
        return [range(node.lineno - 1, node.end_lineno + 1) for node in nodes]

    def _places(self, key: object, first: list[int] | None = None) -> list[int]:
        """Of a line's tokens, or with `first` of one token, those within the regions."""
        places, found = self.outline.places[key], []
        for region in self.regions():
            ends = region.start, min(region.stop, len(self.outline.lines))
            low, high = (bisect_left(places, first[end] if first else end) for end in ends)
            found += places[low:high]
        claims, line_of = self.outline.claims, self.outline.tokens.line_of
        ours = (self.hunk.start, self.hunk.new_start)
        return [at for at in found if claims.get(line_of[at] if first else at, ours[0]) in ours]

    def matches(self) -> list[Match]:
        """Every place in its scope that has the old tokens or, for an insertion, a neighbour."""
        own, keys, theirs = self.own, self.tokens.keys, self.outline.tokens
        if own:
            seeds = [min(own, key=lambda index: len(self.outline.places[keys[index]]))]
        else:
            seeds = [index for index in (own.start - 1, own.start) if 0 <= index < len(keys)]
        starts = {
            place - seed + own.start
            for seed in seeds
            for place in self._places(keys[seed], theirs.first)
        }
        return [
            Match(index, self._context(index, -1), self._context(index, 1))
            for index in sorted(starts)
            if index >= 0
            and all(self._is_equal(each, index + each - own.start) for each in own)
            and self.scope_verdict(self.outline.chain_at(index, self.indent))
        ]

    def _is_equal(self, ours: int, theirs: int) -> bool:
        tokens = self.outline.tokens
        if not (0 <= theirs < len(tokens.keys) and tokens.keys[theirs] == self.tokens.keys[ours]):
            return False
        return not self.outline.starts_a_statement(theirs) or (
            self.tokens.starts_a_line(ours)
            and self.tokens.indent_at(ours) == tokens.indent_at(theirs)
        )

    def _context(self, index: int, step: int) -> int:
        """How many lines of code match, outward from the change."""
        count, first, shift = 0, self.tokens.first, index - self.own.start
        for number in range(self.start)[::-1] if step < 0 else range(self.end, len(self.lines)):
            tokens = range(first[number], first[number + 1])
            if not all(self._is_equal(each, each + shift) for each in tokens):
                break
            count += bool(tokens)
        return count

    def _is_bounded(self, match: Match, step: int) -> bool:
        """Whether a comment or the edge of a block fixes a side whose neighbour does not match."""
        theirs = self.outline.tokens
        ours = self.own.start if step < 0 else self.own.stop
        index = match.at + ours - self.own.start
        if not self.outline.starts_a_statement(index):
            return False
        comments = [
            [tokens.lines[number].strip() for number in tokens.gap_before(at)]
            for tokens, at in ((self.tokens, ours), (theirs, index))
        ]
        if any(comments[0]) and set(comments[0]) - {""} <= set(comments[1]):
            return True
        if not any(map(tokens_of, self.above if step < 0 else self.below)):
            return index in (0, len(theirs.keys))
        neighbours = self.tokens.indent_at(ours - (step < 0)), theirs.indent_at(index - (step < 0))
        return max(neighbours) < self.indent

    def _is_reworded(self, match: Match, step: int) -> bool:
        """Whether the neighbour on this side has changed, and no statement has come between."""
        ours, theirs = self.tokens, self.outline.tokens
        at = self.own.start - 1 if step < 0 else self.own.stop
        index = match.at + at - self.own.start
        if not (0 <= at < len(ours.keys) and 0 <= index < len(theirs.keys)):
            return False
        expected, found = ours.by_line[ours.line_of[at]], theirs.by_line[theirs.line_of[index]]
        is_similar = SequenceMatcher(None, expected[:99], found[:99]).ratio() >= 0.5
        is_level = ours.indent_at(at) == theirs.indent_at(index)
        return is_similar and is_level and not self._places(expected)

    def _is_named(self, match: Match) -> bool:
        return self.scope_verdict(self.outline.chain_at(match.at, self.indent)) == 2

    def _is_supported(self, match: Match) -> bool:
        """Whether enough context matches to act on. An insertion needs both of its neighbours."""
        is_named = self._is_named(match)
        before = match.before or self._is_bounded(match, -1)
        after = match.after or self._is_bounded(match, 1)
        if not (self.above or self.below):  # `diff -U0`
            return bool(self.own) and is_named
        if not (match.before or match.after):
            return bool(self.own and is_named and before and after)
        if before and after:
            return True
        is_imports = self.has_code and all(map(_IMPORT.match, self.old + self.new))
        if not (
            is_imports or (is_named and (self.own or self._is_reworded(match, -1 if after else 1)))
        ):
            return False
        # The unmatched neighbour must not end up in another block than it is in now.
        indents = [indent_of(line) for line in self.old + self.new if tokens_of(line)] or [0]
        if after:
            return all(
                indent_of(line) <= self.indent for line in [*filter(tokens_of, self.new)][:1]
            )
        following = self.outline.tokens.indent_at(match.at + len(self.own))
        return following == self.tokens.indent_at(self.own.stop) or following < min(indents)

    def supported_matches(self) -> list[Match]:
        """The best comes first."""
        return sorted(filter(self._is_supported, self.matches()), key=lambda match: -match.context)

    def has_rival(self, best: Match) -> bool:
        """Whether another passage may be the hunk's own, which upstream has changed a little."""
        ours, theirs = self.tokens, self.outline.tokens
        score = best.context + sum(map(bool, ours.by_line[self.start : self.end]))
        at = min(self.own.start, len(ours.keys) - 1)
        line = theirs.line_of[
            best.at + at - self.own.start - (best.at == len(theirs.keys) and at == self.own.start)
        ]
        line += self.start - ours.line_of[at]
        expected = self.hunk.start + len(self.above)
        for other, count in self.resemblances(line).items():
            # Where the hunk does not name its function, a nearer passage need be less similar.
            is_nearer = abs(other - expected) < abs(line - expected) and not self._is_named(best)
            needed = max(2, min(score - 1, (2 * score + 2) // 3) if is_nearer else score - 1)
            if count >= needed and self.scope_verdict(
                self.outline.chain_at(theirs.first[other], self.indent)
            ):
                return True
        return False

    def resemblances(self, apart_from: int | None = None) -> dict[int, int]:
        """For each line at which the change could start, how many of the hunk's lines are near."""
        votes: dict[int, dict[int, int]] = defaultdict(dict)
        slack = 0 if apart_from is None else _SLACK
        for number, keys in enumerate(self.tokens.by_line):
            for line in self._places(keys) if keys else ():
                start = line - number + self.start
                if apart_from is None or abs(start - apart_from) > _SLACK:
                    for near in range(start - slack, start + slack + 1):
                        votes[min(max(near, 0), len(self.outline.lines))][number] = line
        return {start: len({*lines.values()}) for start, lines in votes.items()}

    def splice(self, match: Match) -> Splice:
        """Raises Conflict where the file's lines are wrapped so that they cannot be replaced."""
        start, end = self._edge(match, -1), self._edge(match, 1)
        ours, theirs, shift = self.tokens, self.outline.tokens, match.at - self.own.start
        old = self.lines[start:end]
        new = [*self.lines[start : self.start], *self.new, *self.lines[self.end : end]]
        gap, their_gap = (
            ours.gap_before(ours.first[start]),
            theirs.gap_before(ours.first[start] + shift),
        )
        if ours.first[start] == ours.first[end]:  # No code is replaced, so it goes into a gap.
            first = their_gap.start
            if self._has(first, self.lines[gap.start : start]):
                first += start - gap.start
            elif self._has(their_gap.stop - (gap.stop - start), self.lines[start : gap.stop]):
                first = their_gap.stop - (gap.stop - start)
            last = first + len(old) * self._has(first, old)
        else:
            first, last = their_gap.stop, theirs.line_of[ours.first[end] + shift - 1] + 1
            leading = self.lines[start : gap.stop]
            trailing = self.lines[ours.line_of[ours.first[end] - 1] + 1 : end]
            first -= len(leading) * self._has(first - len(leading), leading)
            last += len(trailing) * self._has(last, trailing)
        strings = self.outline.continuations[1]
        if not strings.isdisjoint(range(first, last + 1)) and not self._is_same_text(
            first, last, old
        ):
            raise Conflict("changes a string that has other text here")
        return Splice(first, last, new)

    def _is_same_text(self, first: int, last: int, old: list[str]) -> bool:
        """Inside a string, comments, blank lines and white space are text."""
        strings = self.outline.continuations[1]
        theirs = [self.outline.lines[n].rstrip() for n in range(first, last) if n in strings]
        ours = [line.rstrip() for line in old]
        return set(theirs) <= set(ours) and (first not in strings or self._has(first, old[:1]))

    def _has(self, line: int, texts: list[str]) -> bool:
        found = self.outline.lines[max(line, 0) : line + len(texts)]
        return list(map(str.rstrip, found)) == list(map(str.rstrip, texts))

    def _edge(self, match: Match, step: int) -> int:
        """The nearest line break of the hunk, outward from the change, that the file has too."""
        ours, theirs = self.tokens, self.outline.tokens
        number, spare = (self.start, match.before) if step < 0 else (self.end, match.after)
        position = self.run[0] if step < 0 else self.run[1] - 1
        while True:
            index = ours.first[number]
            other = index + match.at - self.own.start
            if theirs.starts_a_line(other) and self._breaks_alike(index, other):
                return number
            position += step
            is_context = (
                0 <= position < len(self.hunk.lines) and self.hunk.lines[position][0] == " "
            )
            if not (spare and is_context):
                raise Conflict("changes a statement that is wrapped otherwise here")
            spare -= bool(ours.by_line[number - (step < 0)])
            number += step

    def _breaks_alike(self, index: int, other: int) -> bool:
        """Whether a line break of the hunk and one of the file follow the same syntax."""
        ours, theirs = self.tokens, self.outline.tokens
        last = ours.by_line[ours.line_of[index - 1]][-1] if index else None
        their_last = theirs.by_line[theirs.line_of[other - 1]][-1] if other else None
        # Without its trailing comma, the file's line would run into a new one.
        is_inside = last in (",", "(", "[", "{") or not self.outline.starts_a_statement(other)
        return last in (None, their_last) or not is_inside

    def is_verbatim_at(self, match: Match) -> bool:
        try:
            return bool(self.old) and self._has(self.splice(match).start, self.old)
        except Conflict:
            return False


def splice_for(change: Change) -> Splice | None:
    """None if the file has the change already. Raises Conflict."""
    undone = Change(change.outline, change.hunk.reversed(), change.run)
    olds, news = change.supported_matches(), undone.supported_matches()
    if not (olds or news):
        raise Conflict("does not match")
    is_needed = _is_needed(change, olds[0], undone, news[0]) if olds and news else bool(olds)
    side, (best, *others) = (change, olds) if is_needed else (undone, news)
    if any(other.context == best.context for other in others) or side.has_rival(best):
        raise Conflict("fits in more than one place")
    return change.splice(best) if is_needed else None


def _is_needed(change: Change, old: Match, undone: Change, new: Match) -> bool:
    """Both sides match, as in a run of equal lines, or where only the spelling changes."""
    if old.context != new.context:
        return old.context > new.context
    if old.at == new.at:
        has_old, has_new = change.is_verbatim_at(old), undone.is_verbatim_at(new)
        if not (change.old and change.new) and not (old.before and old.after and change.has_code):
            # One side is empty, so it is there whenever the other is.
            return bool(has_old or change.own) if change.old else not (has_new or undone.own)
        if has_old != has_new and len(change.own) == len(undone.own):
            return has_old
    raise Conflict("fits both as it is and as already applied")
