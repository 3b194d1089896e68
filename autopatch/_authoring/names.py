"""Whether every name and module that a draft takes from its library exists. It runs nothing."""

from __future__ import annotations

import ast
import builtins
import functools
import re
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any, NamedTuple

from .._base import disk, modules
from .._edit.placing import MAKES_GLOBALS, undefined_globals
from .._edit.source import (
    DEFINITIONS,
    UNPARSABLE,
    Draft,
    Source,
    module_of,
    parse,
    statements_in,
    tree_of,
)
from .references import Reference, assigned_by, imported_names, references_in

_MOST_HOPS = 12  # of re-exports and base classes
BUILT_IN_ATTRIBUTES = {name for each in vars(builtins).values() for name in dir(each)}


class Missing(NamedTuple):
    """`file` uses `name`, which the library lacks. Only a `certain` one refuses a diff."""

    file: str
    name: str
    certain: bool = True

    def __str__(self) -> str:
        return f"{self.file} uses {self.name}"


def missing_names(draft: Draft) -> list[Missing]:
    """What the new lines need and the library lacks, and what they remove while it is in use."""
    after, found = Library(draft), []
    removed: set[str] = set()
    for name, source in draft.changed.items():
        before = draft.before(name)
        removed |= _defined_in(before) - _defined_in(source)
        removed |= set() if source else {module_of(name).rpartition(".")[2]}
        if source:
            lacking = _undefined_in(source.text) - _undefined_in(before.text if before else "")
            found += [Missing(name, each) for each in sorted(lacking)]
            new = _references(source.text, name) - _references(before.text if before else "", name)
            found += filter(None, (after.missing(name, each) for each in sorted(new)))
    earlier = Library(Draft(draft.library, draft.roots, draft.base))
    for name in after.files_with(removed):
        for each in sorted(_references(after.text(name), name)):
            if not removed.isdisjoint(each.path.split(".")) and not earlier.missing(name, each):
                found += filter(None, [after.missing(name, each)])
    return list(dict.fromkeys(found))


@functools.lru_cache(256)
def _undefined_in(text: str) -> set[str]:
    """A name that is bound only for type checkers is undefined too, except in an annotation."""
    undefined = undefined_globals(text)[0]
    if not any(map(_is_for_type_checkers, tree_or_empty(text).body)):
        return undefined
    tree = parse(text)  # The tree of `tree_or_empty` is shared, and must not change.
    for node in ast.walk(tree):
        if _is_for_type_checkers(node):
            node.body = [ast.Pass()]  # type: ignore[attr-defined]
        for field in ("annotation", "returns"):
            if getattr(node, field, None):
                setattr(node, field, ast.Constant(None))
    try:
        return undefined | undefined_globals(ast.unparse(tree))[0]
    except RecursionError:  # The parser takes deeper expressions than `unparse` does.
        return undefined


def _is_for_type_checkers(node: ast.AST) -> bool:
    test = node.test if isinstance(node, ast.If) else None
    return getattr(test, "attr", getattr(test, "id", "")) == "TYPE_CHECKING"


def tree_or_empty(text: str) -> ast.Module:
    try:
        return tree_of(text)
    except UNPARSABLE:
        return tree_of("")


@functools.lru_cache(256)
def _references(text: str, file: str) -> set[Reference]:
    return references_in(tree_or_empty(text), file)


def _defined_in(source: Source | None) -> set[str]:
    """The module's globals, and the members of its classes."""
    found = bindings_of(tree_or_empty(source.text if source else ""), "x/x.py")
    classes = [node for node in found.values() if isinstance(node, ast.ClassDef)]
    return {*found, *(name for node in classes for name in bindings_of(node, "x/x.py"))}


@functools.lru_cache(8192)
def bindings_of(scope: Any, file: str) -> dict[str, Any]:
    """Each name of a module or a class, with its definition or the dotted name that it imports."""
    found: dict[str, Any] = {}
    pending = list(statements_in(scope))
    for node in pending:
        if isinstance(node, DEFINITIONS):
            # A name with several definitions has no one signature.
            found[node.name] = None if node.name in found else node
            continue
        for name, path in imported_names(node, file).items():
            found[path if name == "*" else name] = path
        pending += statements_in(node)
        found |= dict.fromkeys(assigned_by(node))
        if type(node).__name__ == "TypeAlias":
            found[node.name.id] = None  # type: ignore[attr-defined]
    return found


@functools.cache
def texts_under(root: str) -> dict[str, str]:
    """The Python files and stubs of an installed package, by their paths from site-packages."""
    paths = Path(root).rglob("*.py*") if disk.is_folder(root) else [Path(root)]
    return {
        path.relative_to(Path(root).parent).as_posix(): path.read_text("utf-8", "replace")
        for path in paths
        if path.suffix in (".py", ".pyi", ".pyx") and path.is_file()
    }


class Library:
    """A library as a draft leaves it."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.resolve = functools.cache(self._resolve)
        self.defines = functools.cache(self._defines)
        self.files_defining = functools.cache(self._files_defining)

    def text(self, name: str) -> str:
        try:
            source = self.draft.file(name)
        except (OSError, *UNPARSABLE):
            return ""
        return source.text if source else ""

    @functools.cached_property
    def texts(self) -> dict[str, str]:
        installed = {k: v for root in self.draft.roots for k, v in texts_under(root).items()}
        drafted = self.draft.base | self.draft.changed
        return installed | {
            name: source.text if source else ""
            for name, source in drafted.items()
            if name.split("/")[0].removesuffix(".py") == self.draft.library
        }

    def files_with(self, words: set[str]) -> list[str]:
        texts = self.texts.items() if words else ()
        return [
            name
            for name, text in texts
            if name.endswith(".py")
            and any(word in text and re.search(rf"\b{re.escape(word)}\b", text) for word in words)
        ]

    def _files_defining(self, function: str) -> list[str]:
        opening = f"def {function}("
        return [name for name, text in self.texts.items() if opening in text and name[-3:] == ".py"]

    def missing(self, file: str, reference: Reference) -> Missing | None:
        path, owner, keyword = reference
        if keyword:
            callee = self.member(owner, path) if owner else self.resolve(path)[1]
            if isinstance(callee, ast.ClassDef):
                callee = None if callee.decorator_list else self.member(path, "__init__")
            is_refused = callee and _refuses_keyword(callee, keyword)
            return Missing(file, f"the argument {keyword} of {path}") if is_refused else None
        if not owner:
            is_ours = path.partition(".")[0] == self.draft.library
            lacking = is_ours and self.resolve(path)[0]
            return (
                Missing(file, lacking)
                if lacking and not self._is_asked_for(file, lacking)
                else None
            )
        if path in BUILT_IN_ATTRIBUTES or self.member(owner, path) or self.defines(file, path):
            return None
        bases = None if owner == "?" else self._foreign_bases(owner)
        packages = bases
        if packages is None:  # The object may be of any library that the file imports.
            packages = {
                each.path.partition(".")[0]
                for each in _references(self.text(file), file)
                if not each.owner
            }
        for package in packages - {self.draft.library}:
            texts = (
                t for root in modules.library_roots(package) for t in texts_under(root).values()
            )
            if any(path in text for text in texts):
                return None
        return Missing(file, f"the attribute {path}", certain=bases is not None)

    def _is_asked_for(self, file: str, path: str) -> bool:
        """Whether the file first asks `hasattr` for it."""
        return bool(
            re.search(rf"""hasattr\([\w.]+, ["']{path.rpartition(".")[2]}["']""", self.text(file))
        )

    def _defines(self, file: str, word: str) -> bool:
        """Whether any file of the library might give some object this attribute."""
        pattern = re.compile(
            rf"(?m)(?:def|class|as|import) {word}\b|\b{word} *(?:,[\w., ]*)?=(?!=)"
            rf"""|["']{word}["']"""
            rf"|^ *(?:self\.)?{word} *(?::|,$)"
        )
        if pattern.search(self.text(file)):
            return True
        return any(word in text and pattern.search(text) for text in self.texts.values())

    def _resolve(self, path: str, hops: int = 0) -> tuple[str | None, Any, str]:
        """The part of a dotted name that is missing, or else its definition and file."""
        module, *rest = path.split(".")
        if module != self.draft.library or hops > _MOST_HOPS:
            return None, None, ""
        while rest:
            part, file = rest.pop(0), self.draft.name_of(module)
            found = bindings_of(tree_or_empty(self.text(file)), file) if file else {}
            inner = f"{module}.{part}"
            if part in found and found[part] != inner and not (rest and self._is_module(inner)):
                if isinstance(found[part], str):  # It is imported there, so it exists if that does.
                    lacking, node, home = self.resolve(".".join([found[part], *rest]), hops + 1)
                    return lacking if rest else None, node, home
                return None, None if rest else found[part], file or ""
            if not self._is_module(inner):
                return self._resolve_indirectly(module, part, found, hops)
            module = inner
        return None, None, ""

    def _resolve_indirectly(
        self, module: str, part: str, found: dict[str, Any], hops: int
    ) -> tuple[str | None, Any, str]:
        """A name that the module may get by `import *`, or make as it runs."""
        file = self.draft.name_of(module)
        stars = [name.removesuffix(".*") for name in found if name.endswith(".*")]
        text = self.text(file).replace("import *", "") if file else ""
        is_compiled = not file and not disk.is_folder(self.draft.path_of(module.replace(".", "/")))
        if is_compiled or part.startswith("__"):
            return None, None, ""
        if "__getattr__" in found or MAKES_GLOBALS.search(text) or f"global {part}" in text:
            return None if self.defines(file or "", part) else f"{module}.{part}", None, ""
        for star in stars:
            if not (answer := self.resolve(f"{star}.{part}", hops + 1))[0]:
                return answer
        is_set_from_outside = any(f".{part} = " in each for each in self.texts.values())
        return None if is_set_from_outside else f"{module}.{part}", None, ""

    def _is_module(self, module: str) -> bool:
        stem = self.draft.path_of(module.replace(".", "/"))
        is_deleted = f"{module.replace('.', '/')}/__init__.py" in self.draft.changed
        return bool(
            self.draft.name_of(module)
            or (disk.is_folder(stem) and not is_deleted)
            or any(disk.is_file(stem + suffix) for suffix in EXTENSION_SUFFIXES)
        )

    def _bases(self, owner: str) -> tuple[Any, str, list[str]]:
        """A class's node and file, and the dotted name of each base. An unknown one is empty."""
        _, node, file = self.resolve(owner)
        if not isinstance(node, ast.ClassDef):
            return None, "", [""]
        found, paths = bindings_of(tree_or_empty(self.text(file)), file), []
        for base in node.bases:
            name, dot, rest = ast.unparse(base).partition("[")[0].partition(".")
            bound = found.get(name, f"builtins.{name}")
            bound = f"{module_of(file)}.{name}" if isinstance(bound, ast.ClassDef) else bound
            paths.append(f"{bound}{dot}{rest}" if isinstance(bound, str) else "")
        return node, file, paths

    def member(self, owner: str, name: str, hops: int = 0) -> Any:
        """The definition that a class has for a name, or inherits from its first base."""
        node, file, bases = self._bases(owner)
        if node and name in (found := bindings_of(node, file)):
            return found[name]
        return (
            self.member(bases[0], name, hops + 1) if node and bases and hops < _MOST_HOPS else None
        )

    def _foreign_bases(self, owner: str, hops: int = 0) -> set[str] | None:
        """The libraries from which a class inherits. None if it may have any attribute."""
        node, file, bases = self._bases(owner)
        if not node or "" in bases or "__getattr__" in bindings_of(node, file) or hops > _MOST_HOPS:
            return None
        packages: set[str] = set()
        for base in bases:
            top = base.partition(".")[0]
            more = self._foreign_bases(base, hops + 1) if top == self.draft.library else {top}
            if more is None:
                return None
            packages |= more
        return packages


def _refuses_keyword(function: Any, keyword: str) -> bool:
    """A decorator may add parameters, so only the built-in ones are looked through."""
    if not isinstance(function, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return False
    is_plain = {*map(ast.unparse, function.decorator_list)} <= {"staticmethod", "classmethod"}
    names = [each.arg for each in (*function.args.args, *function.args.kwonlyargs)]
    return is_plain and not function.args.kwarg and keyword not in names
