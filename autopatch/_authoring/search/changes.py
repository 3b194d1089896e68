"""The differences between an installed file and another release's, statement by statement.

Docstrings, comments, annotations and formatting are no difference. Each change is a splice of the
installed lines, with the other release's own text.
"""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from ..._edit.outline import tokens_of
from ..._edit.source import DEFINITIONS, Splice, lines_of, span_of

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_IGNORED_FIELDS = {"annotation", "returns", "type_comment", "type_params", "kind", "ctx", "simple"}
_MOST_PAIRS = 2500


@dataclass(eq=False)
class Change:
    """`old` and `new` are the statements, or the parts of a header, that differ.

    `scope` is the qualified name of the outermost function, or else of the class, or empty.
    `home` is the file of the release that has it, which differs from `file` if it has moved.
    """

    file: str
    home: str
    scope: str
    kind: Literal["statement", "header", "signature", "decorators", "member"]
    splice: Splice
    old: list[Any]
    new: list[Any]
    turn: float  # Insertions at one line go in this order.
    triggers: frozenset[int] = frozenset()  # It is on the command's path if one of these lines ran.
    block: object = field(default_factory=object)  # Neighbours with nothing between them share it.
    functions: tuple[Any, Any] | None = None  # the outermost function, installed and in the release
    definition: Any = None  # for a signature, the installed function, which may be a nested one

    @cached_property
    def key(self) -> object:
        """Equal for the same change in two releases."""
        return self.file, self.scope, *self.splice[:2], tuple(map(key_of, self.new))

    @property
    def size(self) -> int:
        return len(self.splice.new) + self.splice.end - self.splice.start


def key_of(node: Any) -> int:
    if isinstance(node, list):
        return hash(tuple(key_of(each) for each in node if not is_inert(each)))
    if not isinstance(node, ast.AST):
        return hash((type(node).__name__, repr(node)))
    if "key" not in vars(node):
        if isinstance(node, ast.AnnAssign) and node.value:
            parts: Any = ("Assign", key_of([node.target]), key_of(node.value))
        else:
            fields = [value for name, value in ast.iter_fields(node) if name not in _IGNORED_FIELDS]
            parts = (type(node).__name__, *map(key_of, fields))
        vars(node)["key"] = hash(parts)
    return vars(node)["key"]  # type: ignore[no-any-return]


def is_inert(node: Any) -> bool:
    """A docstring, or the declaration of a local variable's type."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
    return isinstance(node, ast.AnnAssign) and not node.value


class Clause(NamedTuple):
    """One `if`, `elif`, `except` or the like, with its block. `lines` are indices."""

    keyword: str
    header: list[Any]
    body: list[ast.stmt]
    lines: range


class Side:
    """The text of one file."""

    def __init__(self, text: str) -> None:
        self.lines = lines_of(text)

    def start_of(self, node: Any) -> int:
        """The index of its first line, with the comments directly above."""
        start = span_of(node)[0] - 1
        while start and self.lines[start - 1].lstrip().startswith("#"):
            start -= 1
        return start

    def text_of(self, nodes: list[Any]) -> list[str]:
        return self.lines[self.start_of(nodes[0]) : nodes[-1].end_lineno] if nodes else []

    def words_in(self, block: list[Any]) -> Counter[str]:
        return sum((words_of(each, self) for each in block if not is_inert(each)), Counter())

    def clauses(self, node: Any) -> list[Clause] | None:
        """None for a simple statement, and for one that has a block on its header's line."""
        if not isinstance(getattr(node, "body", None), list):
            return None
        parts = [(node.lineno - 1, _header_of(node), node.body)]
        while isinstance(node, ast.If) and self._starts_with("elif", node.orelse):
            node = node.orelse[0]
            parts.append((node.lineno - 1, [node.test], node.body))
        parts += [
            (h.lineno - 1, [*filter(None, [h.type, h.name])], h.body)
            for h in getattr(node, "handlers", ())
        ]
        for body in filter(None, (getattr(node, name, None) for name in ("orelse", "finalbody"))):
            between = range(parts[-1][2][-1].end_lineno, body[0].lineno)
            parts.append((next(n for n in between if tokens_of(self.lines[n])), [], body))
        if any(
            self.lines[body[0].lineno - 1][: body[0].col_offset].strip() for _, _, body in parts
        ):
            return None
        return [
            Clause(tokens_of(self.lines[start])[0], header, body, range(start, body[-1].end_lineno))
            for start, header, body in parts
        ]

    def _starts_with(self, word: str, block: list[ast.stmt]) -> bool:
        return bool(block) and tokens_of(self.lines[block[0].lineno - 1])[:1] == [word]


def _header_of(node: Any) -> list[Any]:
    names = ("args", "bases", "keywords", "test", "target", "iter", "items")
    values = [getattr(node, name) for name in names if hasattr(node, name)]
    return [each for value in values for each in (value if isinstance(value, list) else [value])]


class Differ:
    """Finds the changes of one scope."""

    def __init__(self, file: str, home: str, scope: str, old: Side, new: Side) -> None:
        self.file, self.home, self.scope, self.old, self.new = file, home, scope, old, new
        self.functions: tuple[Any, Any] | None = None
        self.shift = 0  # of the indentation, from the release's text to the installed one

    def of_function(self, old: Any, new: Any) -> list[Change]:
        self.functions = (old, new)
        return [] if key_of(old) == key_of(new) else list(self._of_pair(old, new, object()))

    def of_moved_body(self, old: Any, helper: Any, strangers: set[str]) -> list[Change]:
        """Against the body of a helper, without what reads those of its parameters."""
        self.functions = (old, helper)
        return [
            change
            for change in self._of_block(old.body, helper.body)
            if strangers.isdisjoint(
                getattr(node, "id", "") for top in change.new for node in ast.walk(top)
            )
        ]

    def of_body(self, old: Any, new: Any) -> list[Change]:
        """Of a module or a class. Definitions and imports have no order, and are left out."""
        olds, news = (
            [s for s in each.body if not isinstance(s, (*DEFINITIONS, *IMPORTS))]
            for each in (old, new)
        )
        found = self._of_block(olds, news) if olds else ()
        # A deleted constant or registration may have moved, and removing it alone mends nothing.
        return [each for each in found if each.old and each.new]

    def _change(
        self, kind: Any, lines: range, text: list[str], old: Any, new: Any, **more: Any
    ) -> Change:
        splice = Splice(lines.start, lines.stop, indented(text, self.shift))
        turn = getattr(new[0], "lineno", 0) if new else 0
        more.setdefault("triggers", frozenset(range(lines.start + 1, lines.stop + 1)))
        return Change(
            self.file,
            self.home,
            self.scope,
            kind,
            splice,
            old,
            new,
            turn,
            functions=self.functions,
            **more,
        )

    def _of_block(self, olds: list[Any], news: list[Any]) -> Iterator[Change]:
        end = olds[-1].end_lineno
        column, new_column = olds[0].col_offset, news[0].col_offset if news else 0
        olds, news = ([each for each in block if not is_inert(each)] for block in (olds, news))
        if any(a.end_lineno == b.lineno for block in (olds, news) for a, b in pairwise(block)):
            runs = [("replace", 0, len(olds), 0, len(news))] * (key_of(olds) != key_of(news))
            steps = [[(olds, news)]]  # Semicolons leave no lines to splice one statement by.
        else:
            matcher = SequenceMatcher(None, [*map(key_of, olds)], [*map(key_of, news)], False)
            runs = [run for run in matcher.get_opcodes() if run[0] != "equal"]
            steps = [self._paired(olds[a:b], news[c:d]) for _, a, b, c, d in runs]
        for (_, index, *_), pairs in zip(runs, steps, strict=False):
            block = object()
            for removed, added in pairs:
                self.shift = column - new_column
                if len(removed) == len(added) == 1:
                    yield from self._of_pair(removed[0], added[0], block)
                elif removed:
                    lines = range(self.old.start_of(removed[0]), removed[-1].end_lineno)
                    yield self._change(
                        "statement", lines, self.new.text_of(added), removed, added, block=block
                    )
                else:
                    at = (
                        olds[index - 1].end_lineno
                        if index
                        else self.old.start_of(olds[0])
                        if olds
                        else end
                    )
                    near = [
                        line
                        for each in olds[max(index - 1, 0) : index + 1]
                        for line in span_of(each)
                    ]
                    triggers = frozenset(near or [end])
                    yield self._change(
                        "statement",
                        range(at, at),
                        self.new.text_of(added),
                        [],
                        added,
                        triggers=triggers,
                        block=block,
                    )
                index += len(removed)

    def _of_pair(self, old: Any, new: Any, block: object) -> Iterator[Change]:
        ours, theirs = self.old.clauses(old), self.new.clauses(new)
        self.shift = shift = old.col_offset - new.col_offset
        is_same_kind = type(old) is type(new) and getattr(old, "name", "") == getattr(
            new, "name", ""
        )
        if not (ours and theirs and is_same_kind) or self._has_swapped_branches(ours, theirs):
            lines = range(self.old.start_of(old), old.end_lineno)
            yield self._change(
                "statement", lines, self.new.text_of([new]), [old], [new], block=block
            )
            return
        anywhere = frozenset(span_of(old))
        if isinstance(old, DEFINITIONS) and key_of(old.decorator_list) != key_of(
            new.decorator_list
        ):
            text = self.new.lines[span_of(new)[0] - 1 : new.lineno - 1]
            lines = range(span_of(old)[0] - 1, old.lineno - 1)
            yield self._change(
                "decorators", lines, text, old.decorator_list, new.decorator_list, triggers=anywhere
            )
        keys = ([(each.keyword, key_of(each.header)) for each in side] for side in (ours, theirs))
        for _, a, b, c, d in SequenceMatcher(None, *keys, autojunk=False).get_opcodes():  # type: ignore[call-overload]
            if [each.keyword for each in ours[a:b]] == [each.keyword for each in theirs[c:d]]:
                for pair in zip(ours[a:b], theirs[c:d], strict=True):
                    self.shift = shift
                    yield from self._of_clause(old, new, *pair, block)
                continue
            self.shift = shift
            start = ours[a].lines.start if a < b else ours[a - 1].lines.stop
            lines = range(start, ours[b - 1].lines.stop if a < b else start)
            text = self.new.lines[theirs[c].lines.start : theirs[d - 1].lines.stop] if c < d else []
            nodes = [
                [n for each in side for n in (*each.header, *each.body) if not isinstance(n, str)]
                for side in (ours[a:b], theirs[c:d])
            ]
            yield self._change("statement", lines, text, *nodes, triggers=anywhere, block=block)

    def _has_swapped_branches(self, ours: list[Clause], theirs: list[Clause]) -> bool:
        """Whether an `if` now asks another question, so that no branch fits the old one."""
        if ours[0].keyword != "if" or key_of(ours[0].header) == key_of(theirs[0].header):
            return False
        if ours[-1].keyword != "else" or theirs[-1].keyword != "else":
            return False
        old_if, old_else = (self.old.words_in(ours[n].body) for n in (0, -1))
        new_if, new_else = (self.new.words_in(theirs[n].body) for n in (0, -1))
        crossed = overlap(old_if, new_else) + overlap(old_else, new_if)
        return crossed > overlap(old_if, new_if) + overlap(old_else, new_else)

    def _of_clause(
        self, old: Any, new: Any, ours: Clause, theirs: Clause, block: object
    ) -> Iterator[Change]:
        if key_of(ours.header) != key_of(theirs.header):
            is_nested = [[*map(type, each.body)] == [ast.If] for each in (ours, theirs)]
            if isinstance(old, ast.If) and is_nested[0] != is_nested[1]:
                # Part of the condition has moved into an inner `if`, or out of one.
                text = self.new.lines[theirs.lines.start : theirs.lines.stop]
                sides = ([*each.header, *each.body] for each in (ours, theirs))
                yield self._change("statement", ours.lines, text, *sides, block=block)
                return
            lines = range(ours.lines.start, self.old.start_of(ours.body[0]))
            text = self.new.lines[theirs.lines.start : self.new.start_of(theirs.body[0])]
            headers = [
                [n for n in each.header if not isinstance(n, str)] for each in (ours, theirs)
            ]
            # The line of a `def` or an `except` may not count as run when its change matters.
            is_wide = isinstance(old, (*DEFINITIONS, ast.Try))
            more = {"triggers": frozenset(span_of(old))} if is_wide else {"block": block}
            change = self._change(
                "signature" if isinstance(old, FUNCTIONS) else "header",
                lines,
                text,
                *headers,
                **more,
            )
            change.definition = old
            yield change
        yield from self._of_block(ours.body, theirs.body)

    def _paired(self, olds: list[Any], news: list[Any]) -> list[tuple[list[Any], list[Any]]]:
        """Similar statements one to one, and what lies between them together."""
        if not (olds and news) or len(olds) * len(news) > _MOST_PAIRS:
            return (
                [(olds, news)]
                if olds and news
                else [([e], []) for e in olds] + [([], [e]) for e in news]
            )
        best, a, c = max(
            (_similarity(old, new, self.old, self.new), -a, -c)
            for a, old in enumerate(olds)
            for c, new in enumerate(news)
        )
        if best < 0.5:
            return [(olds, news)]
        before, after = (
            self._paired(olds[: -a or 0], news[: -c or 0]),
            self._paired(olds[1 - a :], news[1 - c :]),
        )
        return [*before, ([olds[-a]], [news[-c]]), *after]


def _similarity(old: Any, new: Any, ours: Side, theirs: Side) -> float:
    if type(old) is not type(new) and not {type(old), type(new)} <= {ast.Assign, ast.AnnAssign}:
        return 0
    shared = overlap(words_of(old, ours), words_of(new, theirs))
    marks = [
        getattr(each, "targets", None) or getattr(each, "name", None) or _header_of(each)
        for each in (old, new)
    ]
    is_same_subject = isinstance(old, ast.Return) or (
        marks[0] and key_of(marks[0]) == key_of(marks[1])
    )
    return (1 + shared) / 2 if is_same_subject else shared


def overlap(a: Counter[str], b: Counter[str]) -> float:
    return 2 * (a & b).total() / (a.total() + b.total() or 1)


@lru_cache(4096)
def words_of(node: Any, side: Side) -> Counter[str]:
    return Counter(
        re.findall(r"\w+", " ".join(" ".join(tokens_of(side.lines[n - 1])) for n in span_of(node)))
    )


def indented(lines: list[str], shift: int) -> list[str]:
    if shift < 0:
        return [line.removeprefix(" " * -shift) for line in lines]
    return [" " * shift + line if line else line for line in lines]
