"""The source of a library in memory, as patches change it one after another."""

from __future__ import annotations

import _imp
import ast
import functools
import warnings
from bisect import bisect_right
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from .._base import disk, modules
from .._base.report import Conflict

if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType

# The parser answers source that is nested too deeply with MemoryError or RecursionError.
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Splice(NamedTuple):
    """`lines[start:end] = new`. The lines have no line ends."""

    start: int
    end: int
    new: list[str]


class Mark(NamedTuple):
    """The first and last line that one edit or hunk of the patch `owner` wrote."""

    owner: Any
    edit: Any
    first: int
    last: int


class Source:
    """One state of one file. `on_disk` is the installed text, or None for a file that is added."""

    def __init__(self, path: str, text: str, encoding: str, on_disk: str | None) -> None:
        self.path = path
        self.text = text
        self.encoding = encoding
        self.on_disk = on_disk
        self.marks: list[Mark] = []
        self.layout = text  # A text whose definitions are on the same lines, and may be parsed.
        self._code: CodeType | None = None

    @classmethod
    def read(cls, path: str) -> Source:
        text, encoding = modules.read_source(path)
        return cls(path, text, encoding, text)

    @property
    def lines(self) -> list[str]:
        return lines_of(self.text)

    def spliced(self, splices: list[Splice], owner: Any = None, edit: Any = None) -> Source:
        """The next state. The splices are in order, and do not overlap."""
        old, lines, position, marks = self.lines, [], 0, []
        for start, end, new in splices:
            lines += old[position:start]
            marks.append(Mark(owner, edit, len(lines) + 1, len(lines) + max(len(new), 1)))
            lines += new
            position = end
        result = Source(self.path, text_of(lines + old[position:]), self.encoding, self.on_disk)
        ends = [splice.end for splice in splices]
        growth = [0, *accumulate(len(new) - (end - start) for start, end, new in splices)]

        def moved(line: int) -> int:
            return line + growth[bisect_right(ends, line - 1)]

        kept = [
            each._replace(first=moved(each.first), last=moved(each.last)) for each in self.marks
        ]
        result.marks = kept + marks
        return result

    def code(self) -> CodeType:
        """Raises one of UNPARSABLE."""
        self._code = self._code or compile_quietly(self.text, self.path)
        return self._code


class Draft:
    """One patch's changes, on top of those in `base`. `roots` are the folders of `library`.

    A file is named by its path from site-packages, such as `jax/_src/core.py`. None stands for a
    file that does not exist, or that is deleted.
    """

    def __init__(
        self,
        library: str,
        roots: list[str],
        base: dict[str, Source | None] | None = None,
        owner: Any = None,
    ) -> None:
        self.library = library
        self.roots = roots
        self.base = {} if base is None else base
        self.owner = owner
        self.changed: dict[str, Source | None] = {}
        self.touched: set[str] = set()  # the files that were looked at

    def next(self, owner: Any = None) -> Draft:
        """An empty draft on top of this one."""
        return Draft(self.library, self.roots, self.base | self.changed, owner)

    def before(self, name: str) -> Source | None:
        if name not in self.base:
            path = self.path_of(name)
            self.base[name] = Source.read(path) if path and disk.is_file(path) else None
        return self.base[name]

    def file(self, name: str) -> Source | None:
        self.touched.add(name)
        return self.changed[name] if name in self.changed else self.before(name)

    def name_of(self, module: str) -> str | None:
        """The file of a module, if it has one."""
        stem = module.replace(".", "/")
        return next(
            (name for name in (f"{stem}/__init__.py", f"{stem}.py") if self.file(name)), None
        )

    def path_of(self, name: str) -> str:
        """Where the file is or would be on disk. It is empty where the library cannot have it."""
        top, _, inner = name.partition("/")
        library = top.removesuffix(".py")
        roots = self.roots if library == self.library else modules.library_roots(library)
        if not inner:
            return next((root for root in roots if root.endswith(".py")), "")
        paths = [disk.absolute(f"{root}/{inner}") for root in roots if disk.is_folder(root)]
        return next(filter(disk.exists, paths), paths[0] if paths else "")

    def splice(self, name: str, splices: list[Splice], edit: Any = None) -> None:
        source = self.file(name)
        assert source
        stem = source.path.removesuffix(".py")
        if any(disk.is_file(stem + suffix) for suffix in _imp.extension_suffixes()):
            raise Conflict(f"Python imports a compiled extension in the place of {name}")
        self.changed[name] = source.spliced(splices, self.owner, edit)

    def write(self, name: str, text: str, edit: Any = None) -> None:
        """Replace or add a whole file, with the packages above it."""
        if (source := self.file(name)) is None:
            if not (path := self.path_of(name)):
                raise Conflict(f"{self.library} is not a folder, so {name} cannot be added to it")
            package = name.removesuffix("/__init__.py").rpartition("/")[0]
            is_there = disk.is_folder(self.path_of(package)) or self.file(f"{package}/__init__.py")
            if "/" in package and not is_there and name != f"{package}/__init__.py":
                self.write(f"{package}/__init__.py", "", edit)
            on_disk = Source.read(path).text if disk.is_file(path) else None
            source = self.changed[name] = Source(path, "", "utf-8", on_disk)
        self.splice(name, [Splice(0, len(source.lines), lines_of(text))], edit)

    def compile(self) -> None:
        for name, source in self.changed.items():
            try:
                source and source.code()
            except UNPARSABLE as error:
                why = str(error) if isinstance(error, SyntaxError) else "it is nested too deeply"
                raise Conflict(f"the edited {name} does not compile: {why}") from None


def module_of(name: str) -> str:
    return name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, this does not split at a form feed, and neither does Python."""
    return text.removesuffix("\n").split("\n") if text else []


def text_of(lines: list[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""


def compile_quietly(source: str | bytes | ast.Module, path: str, flags: int = 0) -> Any:
    """The library's own `.pyc` would show no SyntaxWarning, and -W error would make one fatal."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return compile(source, path, "exec", flags, dont_inherit=True)


def parse(text: str) -> ast.Module:
    return compile_quietly(text, "<source>", ast.PyCF_ONLY_AST)  # type: ignore[no-any-return]


@functools.lru_cache(256)
def tree_of(text: str) -> ast.Module:
    """Like `parse`, but the tree is shared, and so must not be changed."""
    return parse(text)


def statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    """The statements directly below a node, in all of its blocks."""
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        for child in getattr(node, field, ()):
            if isinstance(child, ast.stmt):
                yield child
            else:
                yield from child.body


def definitions_in(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each function and class with its qualified name, such as `Class.method.inner`, in order."""
    for child in statements_in(node):
        if isinstance(child, DEFINITIONS):
            yield prefix + child.name, child
            yield from definitions_in(child, f"{prefix}{child.name}.")
        else:
            yield from definitions_in(child, prefix)


def span_of(node: Any) -> range:
    """The numbers of a statement's lines, with its decorators."""
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or 0) + 1)
