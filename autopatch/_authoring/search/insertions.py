"""Where the imports, helpers and members that only another release has go in an installed file."""

from __future__ import annotations

import ast
from typing import Any

from ..._edit.source import DEFINITIONS, Splice, span_of
from ..names import bindings_of, tree_or_empty
from ..references import imported_names
from .changes import FUNCTIONS, IMPORTS, Change, indented, is_inert, key_of
from .comparison import Comparison, scopes_of, side_of
from .variables import read_in


class Unmet(Exception):
    """A change needs what the installed release cannot be given."""


class Insertions:
    """Each is made once, so that two changes which need it bring it once."""

    def __init__(self, comparison: Comparison) -> None:
        self.installed, self.release = comparison.installed, comparison.release
        self._made: dict[object, Change] = {}

    def module(self, file: str) -> Change:
        """An empty one, which then gets just the members that are needed."""
        empty = Change(file, file, "", "member", Splice(0, 0, []), [], [ast.Pass()], -2)
        return self._made.setdefault(file, empty)

    def import_line(self, file: str, home: str, statement: Any, name: str) -> Change:
        if (file, name) not in self._made:
            (alias,) = [
                e
                for e in statement.names
                if name in (e.asname, e.asname or e.name.partition(".")[0])
            ][:1]
            single = type(statement)(**{**dict(ast.iter_fields(statement)), "names": [alias]})
            if getattr(single, "level", 0) and file.rpartition("/")[0] != home.rpartition("/")[0]:
                single.module, single.level = (
                    imported_names(single, home)[name].rpartition(".")[0],
                    0,
                )
            is_future = getattr(single, "module", "") == "__future__"
            at = _after_imports(self.installed.text(file), only_future=is_future)
            if not is_future and statement.lineno > _after_imports(self.release.text(home)):
                at = max(
                    at, self._line_for(file, home, "", statement)
                )  # It may break a cycle there.
            splice = Splice(at, at, [ast.unparse(single)])
            turn = -1 if is_future else statement.lineno / 1e6
            self._made[file, name] = Change(file, file, "", "member", splice, [], [single], turn)
        return self._made[file, name]

    def member(self, file: str, home: str, owner: str, statement: Any) -> Change:
        """The insertion of a statement that the release has in a module or a class."""
        key = file, home, statement.lineno, statement.col_offset
        if key not in self._made:
            at, shift = self._line_for(file, home, owner, statement), 0
            if owner:
                shift = (
                    scope_in(file, owner, self.installed).body[0].col_offset - statement.col_offset
                )
            blanks = [""] * (isinstance(statement, DEFINITIONS) * (1 + (not owner)))
            lines = indented(side_of(self.release.text(home)).text_of([statement]), shift)
            splice = Splice(at, at, blanks + lines)
            self._made[key] = Change(
                file, home, owner, "member", splice, [], [statement], statement.lineno
            )
        return self._made[key]

    def _line_for(self, file: str, home: str, owner: str, statement: Any) -> int:
        """After its nearest installed predecessor, and after the globals that it reads."""
        ours, theirs = (
            scope_in(file, owner, self.installed).body,
            scope_in(home, owner, self.release).body,
        )
        ends = {
            name: node.end_lineno
            for node in ours
            for name in bindings_of(ast.Module([node], []), file)
        }
        earlier = [e for e in theirs if e.lineno < statement.lineno and not isinstance(e, IMPORTS)]
        names = (
            name for each in reversed(earlier) for name in bindings_of(ast.Module([each], []), home)
        )
        top = ours[0].end_lineno if owner else _after_imports(self.installed.text(file))
        after = next((ends[name] for name in names if name in ends), top)
        read = read_in(
            statement.decorator_list if isinstance(statement, FUNCTIONS) else [statement]
        )
        return max([after, top, *(ends[name] for name in read if name in ends)])


def scope_in(file: str, owner: str, side: Any) -> Any:
    found = scopes_of(side.text(file)).get(owner)
    if not found:
        raise Unmet(f"{file} has no {owner}")
    return found[0]


def _after_imports(text: str, only_future: bool = False) -> int:
    """The index of the line after the docstring and the first block of imports."""
    body, end = tree_or_empty(text).body, None
    for node in body:
        is_wanted = (
            getattr(node, "module", "") == "__future__"
            if only_future
            else isinstance(node, IMPORTS)
        )
        if not (
            is_wanted
            or is_inert(node)
            or (
                not only_future
                and isinstance(node, ast.Assign)
                and key_of(node.targets) == key_of([ast.Name("__all__")])
            )
        ):
            break
        end = node.end_lineno
    return end or (span_of(body[0])[0] - 1 if body else text.count("\n"))
