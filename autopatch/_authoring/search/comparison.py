"""The installed library beside one other release: the changes of each scope, and drafts of them."""

from __future__ import annotations

import ast
import functools
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, Protocol

from ..._base.report import Conflict
from ..._edit.source import Draft, definitions_in, span_of
from ..names import Library, tree_or_empty
from . import relocations
from .changes import FUNCTIONS, Change, Differ, Side

_MOST_HOMES = 4


class Release(Protocol):
    """Another state of the library. Its files are named by their paths from site-packages."""

    label: str

    def text(self, name: str) -> str:
        """Empty where there is no such file."""

    def files_with(self, words: str) -> list[str]: ...


side_of = functools.lru_cache(256)(Side)


@functools.lru_cache(256)
def scopes_of(text: str) -> dict[str, list[Any]]:
    """The classes and outermost functions, by qualified name. The module's name is empty."""
    found: dict[str, list[Any]] = {"": [tree_or_empty(text)]}
    for name, node in definitions_in(found[""][0]):
        parent = found.get(name.rpartition(".")[0], [None])[0]
        is_a_stub = any(ast.unparse(each).endswith("overload") for each in node.decorator_list)
        if parent and not isinstance(parent, FUNCTIONS) and not is_a_stub:
            found.setdefault(name, []).append(node)
    return found


@functools.lru_cache(256)
def scope_names(text: str) -> list[str]:
    """For each line number, the scope that holds it."""
    names = [""] * (text.count("\n") + 3)
    for name, nodes in scopes_of(text).items():
        for span in map(span_of, nodes if name else ()):
            names[span.start : span.stop] = [name] * len(span)
    return names


class Comparison:
    def __init__(self, installed: Library, release: Release) -> None:
        self.installed, self.release = installed, release
        self.changes = functools.cache(self._changes)

    def _changes(self, file: str, scope: str) -> list[Change]:
        text = self.installed.text(file)
        if text == self.release.text(file) or not (olds := scopes_of(text).get(scope)):
            return []
        if isinstance(olds[0], FUNCTIONS) and all(self._is_verbatim(file, old) for old in olds):
            return []  # This saves parsing the release's file.
        home, its_scope = self.home_of(file, scope), scope
        if not home:
            home, its_scope = self._inherited(file, scope)
        if not home:
            return []
        theirs = relocations.respelled(self.release.text(home), home, file, self.installed)
        scopes, ours, side = scopes_of(theirs), side_of(text), side_of(theirs)
        if relocations.is_abstract(scopes[its_scope][0]) and not relocations.is_abstract(olds[0]):
            its_scope = relocations.handed_down(olds[0], ours, its_scope, scopes, side)
            if not its_scope:
                return []
        differ = Differ(file, home, scope, ours, side)
        if scope and (delegate := relocations.delegate_of(olds[0], ours, its_scope, scopes, side)):
            found = differ.of_moved_body(olds[0], *delegate)
        else:
            found = [
                change
                for old, new in zip(olds, scopes[its_scope], strict=False)
                if isinstance(old, FUNCTIONS) == isinstance(new, FUNCTIONS)
                for change in (
                    differ.of_function if isinstance(old, FUNCTIONS) else differ.of_body
                )(old, new)
            ]
        return [change for change in found if not self._undoes_a_patch(change)]

    def _undoes_a_patch(self, change: Change) -> bool:
        """The release lacks the team's diffs too, and taking its lines would take them back."""
        source = self.installed.draft.file(change.file)
        if not source or source.text is source.on_disk:
            return False
        now, on_disk = (
            Counter(side_of(each or "").lines) for each in (source.text, source.on_disk)
        )
        old = Counter(side_of(source.text).lines[change.splice.start : change.splice.end])
        new = Counter(change.splice.new)
        undone = ((old - new) & (now - on_disk)) + ((new - old) & (on_disk - now))
        return any(map(str.strip, undone))

    def _is_verbatim(self, file: str, node: Any) -> bool:
        """Whether the release has the function's lines, with the same line before and after."""
        lines = side_of(self.installed.text(file)).lines
        end = next((n for n in range(node.end_lineno, len(lines)) if lines[n].strip()), len(lines))
        text = "\n".join(lines[max(span_of(node)[0] - 2, 0) : end + 1])
        theirs = self.release.text(file)
        return f"\n{text}\n" in theirs and theirs.count(f"def {node.name}(") == 1

    def home_of(self, file: str, scope: str) -> str | None:
        """The release's file that has this scope. A definition may have moved to another."""
        if self.release.text(file) and scope in scopes_of(self.release.text(file)):
            return file
        top = scope.partition(".")[0]
        is_class = isinstance(scopes_of(self.installed.text(file))[top][0], ast.ClassDef)
        opening = f"\nclass {top}" if is_class else f"\ndef {top}("
        homes = (
            [e for e in self.release.files_with(opening) if opening not in self.installed.text(e)]
            if top
            else []
        )
        words = set(re.findall(r"[a-z0-9]+", file))
        homes.sort(key=lambda each: -len(words.intersection(re.findall(r"[a-z0-9]+", each))))
        return next(
            (e for e in homes[:_MOST_HOMES] if scope in scopes_of(self.release.text(e))), None
        )

    def _inherited(self, file: str, scope: str) -> tuple[str | None, str]:
        """The file and the scope of a method that the release has moved up to a base class."""
        owner, _, method = scope.rpartition(".")
        nodes = scopes_of(self.release.text(file)).get(owner, []) if owner else []
        for base in (base for node in nodes for base in getattr(node, "bases", ())):
            name = ast.unparse(base).rpartition(".")[2]
            for home in self.release.files_with(f"class {name}")[:_MOST_HOMES]:
                if f"{name}.{method}" in scopes_of(self.release.text(home)):
                    return home, f"{name}.{method}"
        return None, scope

    def changes_at(self, file: str, line: int) -> list[Change]:
        """Those that replace this line of the installed file."""
        scope = scope_names(self.installed.text(file))[line]
        return [
            each
            for each in self.changes(file, scope)
            if each.splice.start < line <= each.splice.end
        ]


def drafted(base: Draft, changes: Iterable[Change]) -> Draft:
    """Each mark of the draft names its change. Raises Conflict if the result does not compile."""
    draft = base.next()
    ordered = sorted(changes, key=lambda each: (each.file, *each.splice[:2], each.turn))
    for file in dict.fromkeys(each.file for each in ordered):
        own = [each for each in ordered if each.file == file]
        if any(a.splice.end > b.splice.start for a, b in zip(own, own[1:], strict=False)):  # noqa: RUF007
            raise Conflict(f"two changes of {file} overlap")
        if not draft.file(file):
            draft.write(file, "")
        draft.splice(file, [each.splice for each in own])
        marks = draft.changed[file].marks  # type: ignore[union-attr]
        marks[-len(own) :] = [
            m._replace(edit=c) for m, c in zip(marks[-len(own) :], own, strict=True)
        ]
    draft.compile()
    return draft
