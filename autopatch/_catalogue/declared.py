"""A patch's declaration, read from the text of its file without running it."""

from __future__ import annotations

from .._patch.declaration import FIELDS, Declaration

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OPENING = b"\npatch = Patch("
_FIELDS = {name.encode() for name in FIELDS}
_WORDS = {*FIELDS, "True", "False", "None", '""'}
_SPACED = str.maketrans(dict.fromkeys("=,:[]{}\n\r", " "))
_shapes: dict[str, list[tuple[str, Any]] | None] = {}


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
    and read once.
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
    if outline not in _shapes:
        _shapes[outline] = _shape_of(outline)
    shape = _shapes[outline]
    if shape is None or not len(pieces) % 2:
        return None
    return {
        name: pieces[value] if type(value) is int else _filled(value, pieces)
        for name, value in shape
    }


def _shape_of(outline: str) -> list[tuple[str, Any]] | None:
    """The arguments, with the index of each string in its place."""
    if not _WORDS.issuperset(outline.translate(_SPACED).split()):
        return None
    first, *rest = outline.split('""')
    arguments = first + "".join(f" {2 * index + 1} {piece}" for index, piece in enumerate(rest))
    items = [item.strip().partition("=") for item in arguments.rstrip(" ,\r\n").split(",")]
    names = [name for name, _, _ in items]
    if len(set(FIELDS) & set(names)) == len(names) and all(
        value.strip().isdigit() for *_, value in items
    ):
        return [(name, int(value)) for name, _, value in items]
    try:
        return list(eval(f"dict({arguments})", {"__builtins__": {"dict": dict}}).items())
    except (SyntaxError, NameError, TypeError):  # as for strings that stand side by side
        return None


def _filled(value: Any, pieces: list[str]) -> Any:
    if isinstance(value, dict):
        return {_filled(key, pieces): _filled(item, pieces) for key, item in value.items()}
    if isinstance(value, (list, set)):
        return [_filled(item, pieces) for item in value]
    return pieces[value] if type(value) is int else value


def _sets_a_field(text: bytes) -> bool:
    """As in `patch.opt_in = False`."""
    return b"\npatch." in text and any(
        rest[:20].partition(b" =")[0] in _FIELDS for rest in text.split(b"\npatch.")[1:]
    )


def _parsed_fields(text: bytes) -> dict[str, Any] | None:
    import ast

    calls = [
        statement.value
        for statement in ast.parse(text).body
        if isinstance(statement, ast.Assign)
        and isinstance(statement.value, ast.Call)
        and "Patch" in (getattr(statement.value.func, field, "") for field in ("id", "attr"))
    ]
    if len(calls) != 1 or _sets_a_field(text):
        return None
    return {str(word.arg): ast.literal_eval(word.value) for word in calls[0].keywords}
