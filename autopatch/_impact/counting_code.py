"""Code for an edited module under `autopatch impact`: each edited function counts its calls."""

from __future__ import annotations

import ast
import functools
import inspect

from .._base import cache
from .._edit.comparing import changes_between
from .._edit.source import compile_quietly, definitions_in, lines_of, parse, span_of, statements_in
from . import CALL, tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from .._edit.source import Mark, Source

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_OURS = "is_inserted"  # Such a node has the lines of its neighbour, and holds none of them.
_COUNT = "__autopatch_count__"
_INERT = (ast.Import, ast.ImportFrom, ast.Pass)
# The patches that edit each function, by its file and name.
_edited: dict[tuple[str, str], list[str]] = {}
_findsource = inspect.findsource


def counting_code(source: Source, fixes: bool) -> tuple[CodeType, dict[str, Any]]:
    """The code, edited or as on disk, and the globals that it needs."""
    names: dict[str, Any] = {_COUNT: tally.count}
    checks, path = [], source.path
    for index, mark in enumerate(source.marks):
        call = ""
        if guard := getattr(mark.edit, "when", None):
            name = f"__autopatch_check_{index}__"
            names[name] = mark.owner.patch._journal.checking(guard)
            parameters = inspect.signature(guard).parameters.values()
            wanted = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
            call = f"{name}({', '.join(wanted)})"
            tally.tell("watched", mark.owner.entry.id, has_guard=True, is_partial=True)
        checks.append(call)
    marks = [(mark.owner.entry.id, mark.first, mark.last) for mark in source.marks]
    code, functions, unwatched = cache.remembered(
        lambda: _build(source, path, fixes, checks),
        *("counting", path, source.text, source.on_disk or "", repr((fixes, marks, checks))),
    )
    for patch_id, name in functions:
        _edited.setdefault((path, name.rpartition(".")[2]), []).append(patch_id)
    for patch_id, line in unwatched:
        tally.tell("unwatched", patch_id, why=f"it edits line {line}, which is in no function")
    inspect.findsource = _noting_findsource
    return code, names


def _noting_findsource(object: Any) -> Any:
    """triton.jit and torch.jit.script compile a function's text, and never run its code."""
    code = getattr(getattr(object, "__func__", object), "__code__", None)
    for patch_id in _edited.get((code.co_filename, code.co_name), ()) if code else ():
        tally.tell("unknown", patch_id, why=f"a compiler has read the text of {object.__name__}")
    return _findsource(object)


def _build(
    source: Source, path: str, fixes: bool, checks: list[str]
) -> tuple[CodeType, list[tuple[str, str]], list[tuple[str, int]]]:
    edited = parse(source.text)
    text = source.text if fixes else source.on_disk or ""
    tree = parse(text)
    on_disk = parse(source.on_disk or "")
    functions: set[tuple[str, str]] = set()
    unwatched = []
    for mark, check in zip(source.marks, checks, strict=True):
        patch_id = mark.owner.entry.id
        line = mark.first if fixes else _line_on_disk(source, mark.first)
        names, loose = _touched(edited, range(mark.first, mark.last + 1), "")
        if not (names or loose) or not getattr(mark.edit, "new", ""):
            # What was taken out has left no statement in the edited text.
            for lines in _removed(source, mark):
                more, is_loose = _touched(on_disk, lines, "")
                names, loose = names | more, loose or is_loose
        functions.update((patch_id, name) for name in names)
        written = getattr(mark.edit, "new" if fixes else "old", "\0").strip()
        lambdas = [
            node
            for node in ast.walk(tree)
            if isinstance(node, ast.Lambda)
            and node.lineno <= line <= (node.end_lineno or 0)
            and written in (ast.get_source_segment(text, node) or "")
        ]
        if lambdas:
            calls = [f"{_COUNT}({patch_id!r}, {CALL})"] * (not names) + [check] * bool(check)
            _prefix_lambda(lambdas[-1], calls)
        elif check:
            _insert_before(tree, line, f"try: {check}\nexcept NameError: pass")
        if loose and not lambdas:
            unwatched.append((patch_id, mark.first))
    for name, node in definitions_in(tree):
        for patch_id in sorted(owner for owner, function in functions if function == name):
            start = ast.get_docstring(node) is not None
            node.body.insert(start, _parsed(f"{_COUNT}({patch_id!r}, {CALL})", node.body[0]))
    return compile_quietly(tree, path), sorted(functions), unwatched


@functools.lru_cache(1)
def _differences(source: Source) -> list[tuple[range, range]]:
    """For each stretch that differs, its line numbers on disk and in the edited text."""
    stretches, growth = [], 0
    for start, end, new in changes_between(lines_of(source.on_disk or ""), source.lines):
        first = start + growth + 1
        stretches.append((range(start + 1, end + 1), range(first, first + len(new))))
        growth += len(new) - (end - start)
    return stretches


def _line_on_disk(source: Source, line: int) -> int:
    return line + sum(len(old) - len(new) for old, new in _differences(source) if new.stop <= line)


def _removed(source: Source, mark: Mark) -> list[range]:
    return [
        old
        for old, new in _differences(source)
        if new.start <= mark.last and mark.first <= new.stop
    ]


def _touched(node: ast.AST, wanted: range, prefix: str) -> tuple[set[str], bool]:
    """The innermost functions that hold these lines, and whether any other code has one."""
    names: set[str] = set()
    loose = False
    for child in statements_in(node):
        lines = set(span_of(child)) & set(wanted)
        if not lines:
            continue
        inner = (
            f"{prefix}{child.name}." if isinstance(child, (*_FUNCTIONS, ast.ClassDef)) else prefix
        )
        deeper, is_loose = _touched(child, wanted, inner)
        is_own = bool(lines.difference(*map(span_of, statements_in(child))))
        is_text = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        names |= deeper
        if isinstance(child, _FUNCTIONS):
            names |= {inner[:-1]} if is_loose or is_own or not deeper else set()
        else:
            loose |= is_loose or (is_own and not is_text and not isinstance(child, _INERT))
    return names, loose


def _parsed(text: str, beside: ast.AST) -> Any:
    (statement,) = ast.parse(text).body
    for node in ast.walk(statement):
        ast.copy_location(node, beside)
        vars(node)[_OURS] = True
    return statement


def _prefix_lambda(node: ast.Lambda, calls: list[str]) -> None:
    outer = _parsed(f"({', '.join([*calls, '0'])},)[-1]", node.body).value
    outer.value.elts[-1] = node.body
    node.body = outer


def _insert_before(tree: ast.AST, line: int, text: str) -> None:
    """Before the innermost statement on that line. Of several on it, the first."""
    best: tuple[list[ast.stmt], ast.stmt] | None = None
    for node in ast.walk(tree):  # Outer nodes come first.
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            if isinstance(block, list):
                found = [e for e in block if line in span_of(e) and _OURS not in vars(e)]
                best = (block, found[0]) if found else best
    if best:
        best[0].insert(best[0].index(best[1]), _parsed(text, best[1]))
