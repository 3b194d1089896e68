"""Changes that need no context: imports, which are a set, and new members of a module or class."""

from __future__ import annotations

import ast
import re
import textwrap
from collections import Counter
from typing import TYPE_CHECKING, Any

from .._base.report import Conflict
from .matching import Change, splice_for
from .outline import DEFINITION, indent_of, tokens_of
from .source import DEFINITIONS, UNPARSABLE, Splice, parse, span_of, statements_in, text_of

if TYPE_CHECKING:
    from .diff import Hunk
    from .outline import Outline

# The module with its leading dots, or "" for a plain `import`; the name; and the name after `as`.
Import = tuple[str, str, "str | None"]
_IMPORTS = (ast.Import, ast.ImportFrom)
_IMPORT_LINE = re.compile(r"\s*(from\s+[\w.]+\s+)?import\b")
_OPEN_IMPORT = re.compile(r"from\s+[\w.]+\s+import\s*\(")


class Members:
    """Places the changes of one file. `import_splices` then gives the imports that it removed."""

    def __init__(self, outline: Outline, hunks: list[Hunk]) -> None:
        self.outline = outline
        self.imports = _imports_in(outline.tree.body)
        self.dropped: set[Import] = set()
        changed = [line for hunk in hunks for line in hunk.lines if line[0] != " "]
        # A name that the diff takes away may be given to something new.
        self.released = {
            found[1]
            for sign, text in changed
            if sign == "-"
            and (found := DEFINITION.match(text) or re.match(r"\s*(\w+) *[:=]", text))
        }
        self.uses = _uses_after(outline, changed)

    def splice_for(self, change: Change) -> Splice | None:
        """None if nothing is to be inserted. Raises Conflict."""
        parsed = _whole_statements(change)
        # A statement that repeats its neighbour is not there already just because the neighbour is.
        if parsed is None or (not change.old and {*change.new} - {""} <= {*change.lines}):
            return splice_for(change)
        old, new, lines = parsed
        added = [each for each in _imports_in(new) if each not in _imports_in(old)]
        rebound = set(map(_bound_name, _imports_in(new)))
        removed = {each for each in _imports_in(old) if each not in _imports_in(new)}
        # This release may use a name that upstream no longer did.
        needed = {
            e for e in removed if _bound_name(e) not in rebound and self.uses[_bound_name(e)] > 0
        }
        definitions = [node for node in new if not isinstance(node, _IMPORTS)]
        owner = self._owner(change)
        members = _members_of(owner) if owner else {}
        clashes = [
            (name, members[name], node)
            for node in definitions
            for name in _names_of(node)
            if name in members and name not in self.released
        ]
        same = [node for _, other, node in clashes if ast.dump(other) == ast.dump(node)]
        missing = [each for each in added if each not in self.imports]
        if len(same) == len(definitions) and not missing:
            self.dropped |= removed - needed
            return None
        for name, _, node in clashes:
            if node not in same and isinstance(node, DEFINITIONS) and not node.decorator_list:
                raise Conflict(f"adds {name}, which is defined here already with other code")
        try:
            if not (needed or same):
                return splice_for(change)
        except Conflict:
            if owner is None or len(clashes) > len(same) or _depends_on_order(owner, definitions):
                raise
        if owner is None:
            raise Conflict("does not match")
        self.dropped |= removed - needed
        if old or same or len(missing) < len(added) or lines is not change.new:
            kept = [node for node in definitions if node not in same]
            lines = [*map(_import_line, missing), *(t for node in kept for t in _text(node, lines))]
        line = self._line_for(change, owner, definitions)
        return Splice(line, line, self._spaced(line, lines, change, definitions))

    def import_splices(self) -> list[Splice]:
        splices = []
        for node in self.outline.tree.body:
            imports = _imports_in([node])
            if not self.dropped.isdisjoint(imports):
                kept = [_import_line(each) for each in imports if each not in self.dropped]
                splices.append(Splice(node.lineno - 1, node.end_lineno or 0, kept))
        return splices

    def _owner(self, change: Change) -> Any:
        """The module, or the one class in whose body the change lies."""
        if not change.indent or _is_inside_an_import(change):
            return self.outline.tree
        name = (change.names or [change.heading])[-1]
        classes = {
            node
            for each in ([name] if name else change.qualified)
            for scope in self.outline.scopes_named[each]
            for count, node in enumerate(scope.chain, 1)
            if isinstance(node, ast.ClassDef)
            and node.body[0].col_offset == change.indent
            and change.scope_verdict(list(scope.chain[:count]))
        }
        return classes.pop() if len(classes) == 1 else None

    def _line_for(self, change: Change, owner: Any, definitions: list[ast.stmt]) -> int:
        """Beside a neighbour that is still there, and after all that the new statements need."""
        body = owner.body
        head = 0  # The docstring and the first block of imports come first.
        while head < len(body) and (isinstance(body[head], _IMPORTS) or _is_text(body[head])):
            head += 1
        has_methods = change.indent and any(isinstance(each, DEFINITIONS) for each in definitions)
        count = len(body) if has_methods else head
        if matches := [each for each in change.matches() if each.before or each.after]:
            best = max(matches, key=lambda each: each.before + each.after)
            line = self.outline.tokens.gap_before(best.at).start
            count = sum(span_of(node)[0] <= line for node in body)
            count = count if definitions or count > len(body) // 2 else min(count, head)
        needs = {name for node in definitions for name in _needed_at_once(node)}
        for index, node in enumerate(body, 1):
            is_first = (_is_text(node) and index == 1) or getattr(
                node, "module", ""
            ) == "__future__"
            if is_first or not needs.isdisjoint(_names_of(node)):
                count = max(count, index)
        if not body:
            return len(self.outline.lines)
        return span_of(body[count - 1])[-1] if count else span_of(body[0])[0] - 1

    def _spaced(
        self, line: int, lines: list[str], change: Change, new: list[ast.stmt]
    ) -> list[str]:
        lines = text_of(lines).strip("\n").split("\n")
        blanks = 1 + (not change.indent and isinstance(new[0], DEFINITIONS)) if new else 0
        following = "".join(self.outline.lines[line : line + 1]).strip()
        return [*[""] * blanks, *lines, *[""] * (blanks if following else 0)]


def _uses_after(outline: Outline, changed: list[tuple[str, str]]) -> Counter[str]:
    """How often the changed file needs each name from its imports at the top."""
    uses = Counter(_plain_names(outline.tokens.keys))
    for text in filter(_IMPORT_LINE.match, outline.lines):
        uses.subtract(_plain_names(tokens_of(text)))
    for sign, text in changed:
        if not _IMPORT_LINE.match(text):
            (uses.update if sign == "+" else uses.subtract)(_plain_names(tokens_of(text)))
    # An import that the diff moves into a function must not stay at the top.
    for sign, text in changed:
        if sign == "+" and text[:1].isspace() and (found := _IMPORT_LINE.match(text)):
            for name in _plain_names(tokens_of(text[found.end() :])):
                del uses[name]
    return uses


def _whole_statements(change: Change) -> tuple[list[ast.stmt], list[ast.stmt], list[str]] | None:
    """The old and the new statements with the new lines, if it changes just imports and members."""
    old, new = change.old, change.new
    if opening := _is_inside_an_import(change):
        old, new = ([opening, "_,", *lines, ")"] for lines in (old, new))
    else:
        above, below = ([*filter(tokens_of, lines)] for lines in (change.above, change.below))
        splits_a_block = below and indent_of(below[0]) > change.indent
        if splits_a_block or (above and above[-1].lstrip().startswith("@")):
            return None
    try:
        before, after = (parse(textwrap.dedent(text_of(lines))).body for lines in (old, new))
    except UNPARSABLE:
        return None
    is_top = opening or not change.indent
    is_member = (*DEFINITIONS, ast.Assign, ast.AnnAssign)
    if (before or after) and all(is_top and isinstance(node, _IMPORTS) for node in before):
        kinds = (*is_member, *_IMPORTS) if is_top else is_member
        if all(isinstance(node, kinds) and _names_of(node) for node in after):
            return before, after, new
    return None


def _is_inside_an_import(change: Change) -> str | None:
    """The first line of the import in brackets whose names the change touches."""
    for line in [*reversed(change.above), change.hunk.heading] if change.indent else ():
        if not line.startswith(" ") or ")" in line:
            return found[0] if (found := _OPEN_IMPORT.match(line)) and ")" not in line else None
    return None


def _imports_in(statements: list[ast.stmt]) -> list[Import]:
    return [
        (
            "." * getattr(node, "level", 0) + (getattr(node, "module", "") or ""),
            each.name,
            each.asname,
        )
        for node in statements
        if isinstance(node, _IMPORTS)
        for each in node.names
    ]


def _import_line(item: Import) -> str:
    module, name, alias = item
    return f"from {module} " * bool(module) + f"import {name}" + f" as {alias}" * bool(alias)


def _bound_name(item: Import) -> str:
    return item[2] or item[1].partition(".")[0]


def _names_of(node: ast.stmt) -> set[str]:
    """The names that a statement binds in its scope."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    targets = getattr(node, "targets", [getattr(node, "target", None)])
    return {
        *map(_bound_name, _imports_in([node])),
        *(target.id for target in targets if isinstance(target, ast.Name)),
        *(name for inner in statements_in(node) for name in _names_of(inner)),
    }


def _members_of(owner: Any) -> dict[str, ast.stmt]:
    return {name: node for node in owner.body for name in _names_of(node)}


def _needed_at_once(node: ast.AST) -> set[str]:
    """The names that are read when the statement runs, and not when a function is called."""
    if isinstance(node, ast.Name):
        return {node.id}
    later = node.body if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) else []
    children = [child for child in ast.iter_child_nodes(node) if child not in later]
    return {name for child in children for name in _needed_at_once(child)}


def _depends_on_order(owner: Any, definitions: list[ast.stmt]) -> bool:
    """The fields of a dataclass and the members of an enum are numbered by their places."""
    if not isinstance(owner, ast.ClassDef):
        return False
    is_enum = any(re.search("Enum|Flag", ast.unparse(base)) for base in owner.bases)
    return any(isinstance(node, (ast.AnnAssign, *[ast.Assign] * is_enum)) for node in definitions)


def _plain_names(keys: list[str]) -> list[str]:
    return [key for before, key in zip(["", *keys], keys, strict=False) if before != "."]


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _text(node: ast.stmt, lines: list[str]) -> list[str]:
    return ["", *lines[span_of(node)[0] - 1 : span_of(node)[-1]]]
