"""What one change cannot do without: variables, imports, helpers, attributes and parameters."""

from __future__ import annotations

import ast
import builtins
import functools
import re
import sys
from collections.abc import Iterator
from typing import Any

from ..._base.modules import find_library
from ..._edit.source import DEFINITIONS, module_of
from ..names import BUILT_IN_ATTRIBUTES, bindings_of, tree_or_empty
from ..references import assigned_by, imported_names
from . import callers
from .changes import FUNCTIONS, IMPORTS, Change, is_inert, key_of
from .comparison import Comparison, scopes_of
from .insertions import Insertions, Unmet, scope_in
from .leavings import former_readers, other_half_of_a_move
from .variables import bound_in, nodes_in, read_in, tied_to

_MOST_LINES, _MOST_FILES = 400, 6  # that one change may bring with it, and may be searched for it


class Needs:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.installed, self.release = comparison.installed, comparison.release
        self._direct: dict[Change, list[Change] | Unmet] = {}
        self.insertions = Insertions(comparison)
        self.additions = functools.cache(self._additions)
        self.closure = functools.cache(self._closure)

    def _closure(self, change: Change) -> frozenset[Change] | None:
        """The change with all that it needs, or None if that cannot be had or is too much."""
        found, size = [change], 0
        for each in found:
            size += each.size
            if each not in self._direct:
                try:
                    self._direct[each] = list(self._of(each))
                except (Unmet, callers.Incompatible) as error:
                    self._direct[each] = Unmet(error)
            needs = self._direct[each]
            if isinstance(needs, Unmet) or size > _MOST_LINES:
                return None
            found += [need for need in dict.fromkeys(needs) if need not in found]
        return frozenset(found)

    def why_not(self, change: Change) -> str:
        """For a change without a closure."""
        found = [change]
        for each in found:
            needs = self._direct.get(each, [])
            if isinstance(needs, Unmet):
                return str(needs)
            found += [need for need in needs if need not in found]
        return f"it needs more than {_MOST_LINES} other lines"

    def _of(self, change: Change) -> Iterator[Change]:
        local = bound_in(change.new if change.functions or change.kind == "member" else [])
        yield from other_half_of_a_move(change, self.comparison)
        yield from former_readers(change, self.comparison)
        if change.functions:
            local |= bound_in([change.functions[1]], inside=True)
            yield from tied_to(change, self.comparison)
            yield from callers.carried_by(change, self.comparison)
        elif "." in change.scope or (change.scope and change.kind != "member"):
            local |= bound_in([scope_in(change.home, change.scope, self.release)], inside=True)
        for node, _ in nodes_in(change.new):
            if isinstance(node, ast.Global):
                local -= set(node.names)
                for name in node.names:
                    yield from self._global(change.file, change.home, name)
        own_class = change.scope.rpartition(".")[0] if change.functions else change.scope
        defers = _defers_annotations(self.installed.text(change.file))
        for node, is_annotation in nodes_in(change.new):
            if isinstance(node, IMPORTS):
                for path in imported_names(node, change.home).values():
                    yield from self._import(change, node, path)
            elif isinstance(node, ast.Name) and node.id not in local:
                if not is_annotation or not (
                    defers or _defers_annotations(self.release.text(change.home))
                ):
                    yield from self._global(change.file, change.home, node.id)
                elif (
                    not defers
                    and node.id not in self._globals(change.file)
                    and node.id not in vars(builtins)
                ):
                    yield from self._global(change.file, change.home, "annotations")
            elif (
                isinstance(node, ast.Attribute)
                and isinstance(node.ctx, ast.Load)
                and not is_annotation
            ):
                yield from self._attribute(change, node, local, own_class)
            elif isinstance(node, ast.Call):
                yield from callers.needed_by(node, change, self.comparison)
        if change.kind == "member" and not change.scope:
            yield from self._registrations(change)

    def own_globals(self, file: str) -> set[str]:
        """The names that the installed file defines, and does not import."""
        return {name for name, bound in self._globals(file).items() if not isinstance(bound, str)}

    def _additions(self, file: str, owner: str) -> list[Change]:
        """The members of a class, and the registrations of a module, that only the release has."""
        ours, theirs = (
            scopes_of(side.text(file)).get(owner) for side in (self.installed, self.release)
        )
        if not (ours and theirs):
            return []
        known = bindings_of(ours[0], file).keys()
        keys = {key_of(node) for node in ours[0].body if not isinstance(node, DEFINITIONS)}
        keys |= {key_of(node) for each in self.comparison.changes(file, owner) for node in each.new}
        return [
            self.insertions.member(file, file, owner, node)
            for node in theirs[0].body
            if isinstance(node, (*FUNCTIONS, ast.Assign, ast.AnnAssign, ast.Expr))
            and not is_inert(node)
            if (
                names := {*assigned_by(node), *filter(None, [getattr(node, "name", "")])}
            ).isdisjoint(known)
            if (owner if names else key_of(node) not in keys)
        ]

    def _globals(self, file: str) -> dict[str, Any]:
        return bindings_of(tree_or_empty(self.installed.text(file)), file)

    def _global(self, file: str, home: str, name: str) -> Iterator[Change]:
        """Give the installed file a global as the release's file `home` binds it."""
        ours, tree = self._globals(file), tree_or_empty(self.release.text(home))
        statements = [
            each for each in tree.body if name in bindings_of(ast.Module([each], []), home)
        ]
        if name in ours or name.startswith("__") or not statements:
            return
        for statement in statements:
            if isinstance(statement, IMPORTS):
                yield self.insertions.import_line(file, home, statement, name)
            elif not isinstance(statement, FUNCTIONS) and self._has_moved(name, file):
                raise Unmet(f"{name} has moved from another module")
            elif "overload" not in "".join(
                map(ast.unparse, getattr(statement, "decorator_list", ()))
            ):
                yield self.insertions.member(file, home, "", statement)

    def _has_moved(self, name: str, file: str) -> bool:
        """A second copy of a class or a constant would not be the object that other code knows."""
        forms = (f"\nclass {name}(", f"\nclass {name}:", f"\n{name} = ", f"\n{name}: ")
        return any(
            form in text and form not in self.release.text(other)
            for other, text in self.installed.texts.items()
            if name in text and other.endswith(".py") and other != file
            for form in forms
        )

    def _registrations(self, change: Change) -> Iterator[Change]:
        """The new statements that complete a new global, such as `f.defjvp(rule)`."""
        names = (
            set()
            if isinstance(change.new[0], IMPORTS)
            else set(bindings_of(ast.Module(change.new, []), change.home))
        )
        for statement in tree_or_empty(self.release.text(change.home)).body if names else ():
            parts = getattr(statement, "decorator_list", None)
            if isinstance(statement, ast.Expr) or (
                isinstance(statement, ast.Assign) and not assigned_by(statement)
            ):
                parts = [statement]
            subjects = {
                getattr(n, "value", None)
                for n, _ in nodes_in(parts or [])
                if isinstance(n, ast.Attribute)
            }
            is_about = names & (
                read_in(parts or [])
                if isinstance(change.new[0], ast.Assign) and not isinstance(statement, DEFINITIONS)
                else {getattr(each, "id", "") for each in subjects}
            )
            if is_about and getattr(statement, "name", "_") not in self._globals(
                change.file
            ).keys() - {"_"}:
                yield self.insertions.member(change.file, change.home, "", statement)

    def _import(self, change: Change, node: Any, path: str) -> Iterator[Change]:
        top = path.partition(".")[0]
        if top == self.installed.draft.library:
            yield from self._dotted(
                path if isinstance(node, ast.ImportFrom) else node.names[0].name
            )
        elif (
            top not in sys.stdlib_module_names and change.kind == "member" and not find_library(top)
        ):
            raise Unmet(f"{top} is not installed")

    def _dotted(self, path: str) -> Iterator[Change]:
        """Give the installed library a dotted name that it lacks, and if need be its module."""
        if not (lacking := self.installed.resolve(path)[0]):
            return
        parts = path.split(".") if path.startswith(lacking) else lacking.split(".")
        count = len(lacking.split(".")) - 1
        while count < len(parts) and self._file_in_release(".".join(parts[: count + 1])):
            count += 1
        home = self._file_in_release(".".join(parts[:count]))
        if home and count == len(parts):
            yield self.insertions.module(home)
            return
        file = self.installed.draft.name_of(".".join(parts[:count])) or home
        if not (file and home and (found := list(self._global(file, home, parts[count])))):
            raise Unmet(f"{lacking} does not exist")
        yield from found

    def _file_in_release(self, module: str) -> str | None:
        stem = module.replace(".", "/")
        return next(filter(self.release.text, (f"{stem}/__init__.py", f"{stem}.py")), None)

    def _attribute(
        self, change: Change, node: ast.Attribute, local: set[str], own_class: str
    ) -> Iterator[Change]:
        root, *rest = ast.unparse(node).split(".")
        theirs = bindings_of(tree_or_empty(self.release.text(change.home)), change.home)
        bound = (
            self._globals(change.file).get(root, theirs.get(root)) if root not in local else None
        )
        if isinstance(bound, str) and all(map(str.isidentifier, rest)):
            yield from self._dotted(".".join([bound, *rest]))
            return
        name = node.attr
        is_own = own_class and root in ("self", "cls") and len(rest) == 1
        if is_own and own_class in scopes_of(self.installed.text(change.file)):
            stored = re.search(
                rf"\.{name}\b *(:.*|,[\w., ]*)?=(?!=)", self.installed.text(change.file)
            )
            if stored or self.installed.member(f"{module_of(change.file)}.{own_class}", name):
                return
            if found := list(self._definitions(change.file, change.home, name, own_class)):
                yield from found
                return
        # An attribute that the file already uses may be another library's.
        is_in_use = re.search(rf"\.{name}\b", self.installed.text(change.file))
        if is_in_use or name in BUILT_IN_ATTRIBUTES or self.installed.defines(change.file, name):
            return
        homes = [
            home
            for form in (f"def {name}(", f"{name} = ", f" {name}: ")
            for home in self.release.files_with(form)
        ]
        found = [
            each
            for home in [*dict.fromkeys(homes)][:_MOST_FILES]
            for each in self._definitions(home, home, name)
        ]
        if homes and not found:
            raise Unmet(f"nothing installed has the attribute {name}")
        yield from found

    def _definitions(
        self, file: str, home: str, name: str, only: str | None = None
    ) -> Iterator[Change]:
        """The changes that give an installed class of this file an attribute."""
        ours = scopes_of(self.installed.text(file))
        for scope, (node, *_) in scopes_of(self.release.text(home)).items():
            owner = scope if isinstance(node, ast.ClassDef) else scope.rpartition(".")[0]
            if not scope or scope not in ours or (only and owner != only):
                continue
            if isinstance(node, ast.ClassDef) and name not in bindings_of(ours[scope][0], file):
                members = [
                    each for each in node.body if name in bindings_of(ast.Module([each], []), home)
                ]
                yield from (self.insertions.member(file, home, scope, each) for each in members)
            elif any(_stores(each, name) for each in ast.walk(node)):
                changes = self.comparison.changes(file, scope)
                yield from (
                    e for e in changes if any(_stores(n, name) for n, _ in nodes_in(e.new, True))
                )


def _stores(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == name and isinstance(node.ctx, ast.Store)


def _defers_annotations(text: str) -> bool:
    return "from __future__ import annotations" in text
