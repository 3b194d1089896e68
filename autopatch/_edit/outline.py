"""A file as tokens and scopes, so that it compares equal across comments, quotes and wrapping."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from .source import definitions_in, text_of, tree_of

DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)")
OWN_HEADING = re.compile(r"in ([\w.]+) at (\d+)$")  # as `diff.hunks_between` writes it
# It needs no state from earlier lines, because a hunk may start inside a string or a bracket.
_TOKEN = re.compile(r"""#.*|([A-Za-z]{0,2})("(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)|\w+|[^\s\\]""")


def tokens_of(line: str) -> list[str]:
    return [
        re.sub(r"""\\?['"]""", '"', found[0]) if found[2] else found[0]
        for found in _TOKEN.finditer(line)
        if found[0][0] != "#"
    ]


def indent_of(line: str) -> int:
    """A closing bracket counts as deeper than it stands, since it belongs to the lines above."""
    text = line.lstrip()
    return len(line) - len(text) + text.startswith((")", "]", "}"))


class Tokens:
    """`keys` are the tokens of all lines. Those of line `n` start at `first[n]`."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.by_line = [tuple(tokens_of(line)) for line in lines]
        flat = [(key, number) for number, keys in enumerate(self.by_line) for key in keys]
        following = [key for key, _ in flat[1:]] + [""] * bool(flat)
        # Formatters add and remove a comma before a closing bracket.
        kept = [
            token
            for token, after in zip(flat, following, strict=True)
            if not (token[0] == "," and after in (")", "]", "}"))
        ]
        self.keys = [key for key, _ in kept]
        self.line_of = [number for _, number in kept]
        self.first = [len(kept)] * (len(lines) + 1)
        for index in reversed(range(len(kept))):
            self.first[self.line_of[index]] = index
        for number in reversed(range(len(lines))):
            self.first[number] = min(self.first[number : number + 2])

    def starts_a_line(self, index: int) -> bool:
        return index in (0, len(self.keys)) or self.line_of[index - 1] != self.line_of[index]

    def gap_before(self, index: int) -> range:
        """The blank and comment lines before the token that starts a line."""
        end = self.line_of[index] if index < len(self.keys) else len(self.lines)
        return range(self.line_of[index - 1] + 1 if index else 0, end)

    def indent_at(self, index: int) -> int:
        return indent_of(self.lines[self.line_of[index]]) if 0 <= index < len(self.keys) else 0


class Scope(NamedTuple):
    """A function or a class. `chain` leads from the outermost definition to this one."""

    name: str
    node: Any
    chain: tuple[Any, ...]


@lru_cache(64)
def _shared_by_outlines_of(text: str) -> dict[str, Any]:
    """Many diffs may be tried on one file, and reading it takes most of the time."""
    return {}


class Outline:
    """An installed file. Raises one of `source.UNPARSABLE` where its syntax is first needed."""

    __slots__ = ("__dict__", "claims")

    def __init__(self, lines: list[str]) -> None:
        self.__dict__ = _shared_by_outlines_of(text_of(lines))
        self.lines = list(lines)
        # For a line that is the very text of a hunk, that hunk's start. No other may take the line.
        self.claims: dict[int, int] = {}

    @cached_property
    def tree(self) -> ast.Module:
        return tree_of(text_of(self.lines))

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.lines)

    @cached_property
    def scopes(self) -> list[Scope]:
        chain: tuple[Any, ...] = ()
        found = []
        for name, node in definitions_in(self.tree):
            chain = (*chain[: name.count(".")], node)
            found.append(Scope(name, node, chain))
        return found

    @cached_property
    def scopes_named(self) -> dict[str, list[Scope]]:
        """By the last part of their names."""
        found = defaultdict(list)
        for scope in self.scopes:
            found[scope.node.name].append(scope)
        return found

    @cached_property
    def _chains(self) -> list[tuple[Any, ...]]:
        chains: list[tuple[Any, ...]] = [()] * len(self.lines)
        for _, node, chain in self.scopes:
            chains[node.lineno - 1 : node.end_lineno] = [chain] * (
                node.end_lineno - node.lineno + 1
            )
        return chains

    def chain_at(self, index: int, indent: int) -> list[Any]:
        """The definitions around a line with this indentation, put before the token at `index`."""
        chain = self._chains[self.tokens.line_of[index - 1]] if index else ()
        return [node for node in chain if node.col_offset < indent]

    @cached_property
    def places(self) -> dict[object, list[int]]:
        """The indices of each token, and the numbers of the lines with each tuple of tokens."""
        found: dict[object, list[int]] = defaultdict(list)
        for items in (self.tokens.keys, self.tokens.by_line):
            for index, key in enumerate(items):
                found[key].append(index)
        return found

    @cached_property
    def continuations(self) -> tuple[set[int], set[int]]:
        """The numbers of the lines that continue a statement, and of those inside a string."""
        statements: set[int] = set()
        strings: set[int] = set()
        start = None
        for token in tokenize.generate_tokens(io.StringIO(text_of(self.lines)).readline):
            strings.update(range(token.start[0], token.end[0]))
            if token.type == tokenize.NEWLINE:
                statements.update(range(start or token.end[0], token.end[0]))
                start = None
            elif start is None and token.string.strip() and token.type != tokenize.COMMENT:
                start = token.start[0]
        return statements, strings

    def starts_a_statement(self, index: int) -> bool:
        tokens = self.tokens
        if index == len(tokens.keys):
            return True
        return tokens.starts_a_line(index) and tokens.line_of[index] not in self.continuations[0]
