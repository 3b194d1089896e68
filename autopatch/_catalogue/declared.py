"""A patch's declaration, read from the text of its file without running it."""

from __future__ import annotations

from .._patch.declaration import FIELDS, Declaration

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Template = Callable[[list[str]], dict[str, Any]]

_OPENING = b"\npatch = Patch("
_FIELDS = {name.encode() for name in FIELDS}
_WORDS = {*FIELDS, "True", "False", "None", '""'}
_SPACED = str.maketrans(dict.fromkeys("=,:[]{}\n\r", " "))
_templates: dict[str, Template | None] = {}


def read(text: bytes) -> Declaration | None:
    """None unless the file assigns one `Patch(...)` of literals, and leaves it at that."""
    try:
        fields = _plain_fields(text)
        fields = _parsed_fields(text) if fields is None else fields
        return Declaration(**fields, has_probe=_may_probe(text)) if fields else None
    except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError):
        return None


def _may_probe(text: bytes) -> bool:
    if b".edit(" in text or b".probe" in text or b".diff(" in text:
        return True
    # A helper that is handed the patch at the top level may give it a probe or an edit.
    return b"(patch" in text and any(
        line[:1].isalpha() and b"(patch" in line for line in text.splitlines()
    )


def _plain_fields(text: bytes) -> dict[str, Any] | None:
    """The usual layout, in a fiftieth of the parser's time. None for any other.

    Between the double quotes, most patches have the same few words and signs. Those are checked
    and compiled once, into a function of the strings.
    """
    start = text.find(_OPENING)
    if start < 0 or text.count(b"Patch(") != 1 or _sets_a_field(text):
        return None
    if text.count(b'"""', 0, start) % 2 or text.find(b"'''", 0, start) >= 0:
        return None
    start += len(_OPENING)
    end = text.find(b")", start)
    arguments = text[start:end]
    if text[end + 1 : end + 2] not in b"\r\n" or b"\\" in arguments or not arguments.isascii():
        return None
    pieces = arguments.decode().split('"')
    outline = '""'.join(pieces[::2])
    if outline not in _templates:
        _templates[outline] = _compile(outline)
    template = _templates[outline]
    return template(pieces) if template and len(pieces) % 2 else None


def _compile(outline: str) -> Template | None:
    if not _WORDS.issuperset(outline.translate(_SPACED).split()):
        return None
    first, *rest = outline.split('""')
    arguments = first + "".join(f" s[{2 * index + 1}] {piece}" for index, piece in enumerate(rest))
    try:
        template: Template = eval(f"lambda s: dict({arguments})", {"__builtins__": {"dict": dict}})
        template([""] * (2 * len(rest) + 1))
    except (SyntaxError, NameError, TypeError):  # as for strings that stand side by side
        return None
    return template


def _sets_a_field(text: bytes) -> bool:
    """As in `patch.opt_in = False`."""
    return any(rest[:20].partition(b" =")[0] in _FIELDS for rest in text.split(b"\npatch.")[1:])


def _parsed_fields(text: bytes) -> dict[str, Any] | None:
    import ast

    calls = [
        statement.value
        for statement in ast.parse(text).body
        if isinstance(statement, ast.Assign)
        and isinstance(statement.value, ast.Call)
        and ast.unparse(statement.value.func) in ("Patch", "autopatch.Patch")
    ]
    if len(calls) != 1 or _sets_a_field(text):
        return None
    return {str(word.arg): ast.literal_eval(word.value) for word in calls[0].keywords}
