"""Whether a run that exits 0 really got through the user's checks, or only went around them."""

from __future__ import annotations

import ast
import re
from pathlib import Path

from ..._edit.source import DEFINITIONS, span_of
from ..names import tree_or_empty
from .trace import Raised, Trace

_LEAVING = re.compile(r"SystemExit|Skip|XFail|^Exit$")
_REPORTING = re.compile(r"print|exit|fail|error|warn|log|write", re.IGNORECASE)


def shortcut(failing: Trace, passing: Trace, texts: dict[str, str]) -> str | None:
    """How the passing run left early, if it did. `texts` are the user's files, by path."""
    usual = {_place(error, failing) for error in failing.errors}
    for error in passing.errors:
        is_own_exit = error.kind == "SystemExit" and passing.is_users(error.lines[0][0])
        is_a_worker_ending = len(error.lines) == 1 and error.lines[0][0] not in passing.files
        is_leaving = _LEAVING.search(error.kind) and not (is_own_exit or is_a_worker_ending)
        if is_leaving and _place(error, passing) not in usual:
            return f"{error.kind} is raised at {_place(error, passing)[1]}"
    for path, before in failing.user_lines.items():
        after = passing.user_lines.get(path, set())
        if before and not after and "test" in Path(path).name:
            return f"{Path(path).name} does not run"
        if line := _skipped_line(tree_or_empty(texts.get(path, "")), before, after):
            return f"line {line} of {Path(path).name} does not run"
    return None


def _place(error: Raised, trace: Trace) -> tuple[str, str]:
    path, line = next((each for each in error.lines if trace.is_users(each[0])), error.lines[0])
    return error.kind, f"{Path(path).name}:{line}"


def _skipped_line(tree: ast.Module, before: set[int], after: set[int]) -> int | None:
    """A statement that the failing run reached, in a block that the passing run left before it."""
    for node in ast.walk(tree):
        block = getattr(node, "body", None)
        if not isinstance(block, list):
            continue
        was_run = [not before.isdisjoint(span_of(each)) for each in block]
        is_run = [not after.isdisjoint(span_of(each)) for each in block]
        is_a_test = isinstance(node, DEFINITIONS) and node.name.startswith("test")
        # An exception that the script expects rightly ends such a block.
        expects_an_error = isinstance(node, (ast.Try, ast.With))
        for index, statement in enumerate(block):
            is_skipped = was_run[index] and not is_run[index] and (is_a_test or any(is_run[:index]))
            if is_skipped and (
                isinstance(statement, ast.Assert) or (not expects_an_error and _works(statement))
            ):
                return int(statement.lineno)
    return None


def _works(statement: ast.stmt) -> bool:
    """Whether it does more than to report the failure."""
    if isinstance(statement, (ast.Raise, ast.Return)):
        return False
    call = next((node for node in ast.walk(statement) if isinstance(node, ast.Call)), None)
    is_a_report = (
        isinstance(statement, ast.Expr) and call and _REPORTING.search(ast.unparse(call.func))
    )
    return isinstance(statement, ast.If) or bool(call and not is_a_report)
