"""Finding text in a module's source: the anchor of an edit, and the signs that a probe seeks."""

from __future__ import annotations

import ast
import functools
import re
from typing import TYPE_CHECKING, Protocol

from .._base import cache, modules
from .._base.report import CannotTell, Conflict
from .source import UNPARSABLE, Source, Splice, definitions_in, parse, span_of

if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

    from .source import Draft

# A shorter text is too likely to be there by chance to overrule a version number.
_TELLING_LENGTH = 8
_DOCSTRINGS = "<docstrings>"
_STRING_OR_COMMENT = (
    r'''("""(?:\\.|[^\\])*?"""|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*')'''
    r"|#[^\n]*"
)
_installed = functools.cache(Source.read)


class NoAnchor(Conflict):
    """The text to replace was not found. On an unmeasured version the patch becomes `untested`."""


if TYPE_CHECKING:  # Defining a protocol imports a module, which a mocked `__import__` may refuse.

    class Replacement(Protocol):
        module: str
        old: str
        new: str
        within: str | None
        fixed: str | Sequence[str]
        place: str


def apply_edit(
    forms: Sequence[Replacement], optional: bool, draft: Draft, probing: bool
) -> bool | None:
    """True if it changed the draft, False if the fix is there already, None if it was skipped."""
    problems = []
    for form in forms:
        try:
            return _replace(form, draft, probing)
        except NoAnchor as problem:
            problems.append(str(problem))
    if optional:
        return None
    raise NoAnchor(", and ".join(dict.fromkeys(problems)))


def _replace(form: Replacement, draft: Draft, probing: bool) -> bool:
    name = draft.name_of(form.module)
    source = draft.file(name) if name else None
    if not (name and source):
        raise NoAnchor(f"{form.module} has no source file")
    text, within = source.text, form.within
    if not _ranges(source, within):
        raise NoAnchor(f"{form.module} defines no {within}")
    olds = _find(source, form.old, within)
    seeks_a_sign = form.fixed and (probing or len(olds) != 1)
    if seeks_a_sign and has_sign(_bare_code(source, within), form.fixed):
        return False
    if len(form.new.strip()) >= (1 if probing or olds else _TELLING_LENGTH):
        news = _find(source, form.new, within) if not olds or form.old in form.new else []
        if len(news) == 1 and all(0 <= old - news[0] < len(form.new) for old in olds):
            return False
    if len(olds) != 1:
        count = f"occurs {len(olds)} times" if olds else "is not"
        raise NoAnchor(f"its anchor {form.old!r} {count} in {form.place}")
    new, start, end = form.new, olds[0], olds[0] + len(form.old)
    if form.old.endswith("\n") and new.endswith("\n"):
        new, end = new[:-1], end - 1
    head, tail = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
    first, last = text.count("\n", 0, start), text.count("\n", 0, end)
    draft.splice(name, [Splice(first, last + 1, f"{head}{new}{tail}".split("\n"))], form)
    if new.count("\n") == last - first and not re.search("def |class ", form.old + new):
        draft.changed[name].layout = source.layout  # type: ignore[union-attr]
    return True


def installed_code(module: str | ModuleType, within: str | None) -> str:
    """For a probe: the text on disk, beneath every edit, as `_bare_code` gives it."""
    if isinstance(module, str):
        name, path = module, modules.source_file(module)
    else:
        name, path = getattr(module, "__name__", "the module"), getattr(module, "__file__", None)
    if not (path and path.endswith(".py")):
        raise CannotTell(f"{name} has no source file")
    try:
        source = _installed(path)
        if not _ranges(source, within):
            raise CannotTell(f"{name} defines no {within}")
        return _bare_code(source, within)
    except (OSError, *UNPARSABLE) as error:
        raise CannotTell(f"the source of {name} cannot be read: {error}") from None


def has_sign(code: str, signs: str | Sequence[str]) -> bool:
    signs = [signs] if isinstance(signs, str) else signs
    return any("".join(sign.split()) in code for sign in signs)


def _bare_code(source: Source, within: str | None) -> str:
    """The code without comments, docstrings and white space."""
    lines = source.lines
    for first, last in _line_table(source.layout)[_DOCSTRINGS]:
        lines[first - 1 : last] = [""] * (last - first + 1)
    code = "\n".join("\n".join(lines[first - 1 : last]) for first, last in _ranges(source, within))
    return "".join(re.sub(_STRING_OR_COMMENT, lambda m: m[1] or "", code, flags=re.S).split())


def _find(source: Source, needle: str, within: str | None) -> list[int]:
    """Where each occurrence starts, overlapping ones too."""
    found, text, ranges = [], source.text, _ranges(source, within)
    position = text.find(needle)
    line, counted = 1, 0
    while position >= 0:
        line, counted = line + text.count("\n", counted, position), position
        last = line + needle.rstrip("\n").count("\n")
        if any(start <= line and last <= end for start, end in ranges):
            found.append(position)
        position = text.find(needle, position + 1)
    return found


def _ranges(source: Source, within: str | None) -> list[tuple[int, int]]:
    if within is None:
        return [(1, len(source.text) + 1)]
    return _line_table(source.layout).get(within.replace(".<locals>", ""), [])


@functools.lru_cache(16)
def _line_table(text: str) -> dict[str, list[tuple[int, int]]]:
    """The first and last line of each definition, by its qualified name, and of each docstring."""

    def build() -> dict[str, list[tuple[int, int]]]:
        tree = parse(text)
        table: dict[str, list[tuple[int, int]]] = {_DOCSTRINGS: []}
        for name, node in [("", tree), *definitions_in(tree)]:
            if name:
                table.setdefault(name, []).append((span_of(node)[0], span_of(node)[-1]))
            for each in node.body:
                is_text = isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)
                if is_text and each.lineno != getattr(node, "lineno", 0):
                    table[_DOCSTRINGS].append((each.lineno, each.end_lineno or 0))
        return table

    return cache.remembered(build, "lines", text)  # Parsing a large module takes 100 ms.
