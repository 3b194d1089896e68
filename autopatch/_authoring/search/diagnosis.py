"""What the way in which a run failed says of its cause."""

from __future__ import annotations

import ast
import linecache
import re
from pathlib import Path

from ..._edit.source import Draft
from .changes import Change
from .comparison import scope_names
from .trace import Raised, Trace

# The errors of code that does not fit the release around it.
MISFIT = re.compile("Name|Unbound|Attribute|Type|Import|ModuleNotFound|Recursion|Key")
_MISSING = re.compile(
    r"(?:keyword argument|no attribute|import name) '(\w+)'|'(\w+)' is not defined"
    r"|\.(\w+) does not exist"
)


def has_crashed(trace: Trace, status: int | None) -> bool:
    """Whether the library raised or died, and did not just give a wrong result."""
    errors = trace.faults
    is_the_librarys = (
        errors and errors[-1].lines[0][0] in trace.files and "Assert" not in errors[-1].kind
    )
    return bool(is_the_librarys) or (status or -1) < 0


def seems_compiled(trace: Trace, status: int | None) -> bool:
    """Whether the process died, no Python of a library ran, or no Python line raised the error."""
    errors = [each for each in trace.errors if each.kind not in ("SystemExit", "AssertionError")]
    if (status or -1) < 0 or not any(
        e.calls and e.path in trace.files for e in trace.functions.values()
    ):
        return True
    line = linecache.getline(*errors[-1].lines[0]).strip() if errors else "raise"
    return (
        bool(errors)
        and errors[-1].kind.endswith("RuntimeError")
        and not line.startswith(("raise", "assert"))
    )


def gist(error: Raised) -> str:
    return re.sub(r"\S*[\d/\\]\S*", "", error.message)[:80]


def blamed(error: Raised, draft: Draft) -> tuple[list[Change], list[Change]]:
    """The change at whose line an error arose, and those of the innermost changed function."""
    sources = {source.path: source for source in draft.changed.values() if source}
    for source, line in [(sources[path], line) for path, line in error.lines if path in sources]:
        marks = [mark for mark in source.marks if isinstance(mark.edit, Change)]
        names = scope_names(source.text)
        exact = [e.edit for e in marks if e.first <= line <= e.last and e.edit.splice.new]
        near = [
            e.edit
            for e in marks
            if names[line] and names[min(e.first, len(names) - 1)] == names[line]
        ]
        if exact or near:
            return exact, near or exact
    return [], []


def users_of_the_missing(error: Raised, draft: Draft) -> list[Change]:
    """The changes that bring in the name or the keyword which an error says is missing.

    It may be raised far from them, behind `**kwargs`, or wrapped in another error.
    """
    found = _MISSING.search(error.message)
    word = found and re.compile(rf"\b{found[found.lastindex or 0]}\b")
    return [
        change
        for source in (draft.changed.values() if word else ())
        for change in (mark.edit for mark in (source.marks if source else ()))
        if isinstance(change, Change) and word and word.search("\n".join(change.splice.new))
        if not any(word.search(ast.unparse(node)) for node in change.old)
    ]


def has_got_further(before: Trace, after: Trace) -> bool:
    """Whether the second run fails at a line of the user's that the first never reached."""
    known = {(Path(path).name, line) for path, lines in before.user_lines.items() for line in lines}
    lines = [each for error in after.faults[-1:] for each in error.lines if after.is_users(each[0])]
    return any((Path(path).name, line) not in known for path, line in lines)
