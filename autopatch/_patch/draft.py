"""The source of a library's modules in memory, as patches change it one after another."""

from __future__ import annotations

from .._base import disk, module_files
from .edits import Conflict
from .scopes import DOCSTRINGS, Scopes, quietly, scopes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType
    from typing import Any

_STRING_OR_COMMENT = (
    r'''("""(?:\\.|[^\\])*?"""|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*')'''
    r"|#[^\n]*"
)


class Mark:
    """The lines that one edit or hunk of `owner` wrote."""

    def __init__(self, owner: Any, edit: Any, first: int, last: int) -> None:
        self.owner = owner
        self.edit = edit
        self.first = first
        self.last = last


class Source:
    """One state of one file. `on_disk` is None for a file that a diff adds."""

    def __init__(self, path: str, text: str, encoding: str, on_disk: str | None) -> None:
        self.path = path
        self.text = text
        self.encoding = encoding
        self.on_disk = on_disk
        self.marks: list[Mark] = []
        self._scopes: Scopes | None = None
        self._code: CodeType | None = None
        self._lines: list[str] | None = None

    @classmethod
    def read(cls, path: str) -> Source:
        text, encoding = module_files.read_source(path)
        return cls(path, text, encoding, text)

    def replaced(self, start: int, end: int, new: str, owner: Any, edit: Any) -> Source:
        text = self.text
        result = Source(self.path, text[:start] + new + text[end:], self.encoding, self.on_disk)
        first = text.count("\n", 0, start) + 1
        growth = new.count("\n") - text.count("\n", start, end)
        if not growth and not any(word in text[start:end] + new for word in ("def ", "class ")):
            result._scopes = self._scopes  # Parsing a large module takes 100 ms.

        def moved(line: int) -> int:
            return line if line < first else max(first, line + growth)

        result.marks = [
            *(Mark(old.owner, old.edit, moved(old.first), moved(old.last)) for old in self.marks),
            Mark(owner, edit, first, first + new.rstrip("\n").count("\n")),
        ]
        return result

    def code(self) -> CodeType:
        """Raises SyntaxError or ValueError."""
        if self._code is None:
            self._code = quietly(lambda: compile(self.text, self.path, "exec", dont_inherit=True))
        return self._code

    def has(self, within: str | None) -> bool:
        return bool(self._ranges(within))

    def find(self, needle: str, within: str | None) -> list[int]:
        """Where each occurrence starts, overlapping ones too."""
        found = []
        ranges = self._ranges(within)
        position = self.text.find(needle)
        line, counted = 1, 0
        while position >= 0:
            line, counted = line + self.text.count("\n", counted, position), position
            last = line + needle.rstrip("\n").count("\n")
            if any(start <= line and last <= end for start, end in ranges):
                found.append(position)
            position = self.text.find(needle, position + 1)
        return found

    def statements(self, within: str | None) -> str:
        """Without comments, docstrings and white space."""
        import re

        if self._lines is None:
            lines = self.text.split("\n")
            for first, last in self._table()[DOCSTRINGS]:
                lines[first - 1 : last] = [""] * (last - first + 1)
            self._lines = lines
        blocks = ("\n".join(self._lines[first - 1 : last]) for first, last in self._ranges(within))
        code = re.sub(
            _STRING_OR_COMMENT, lambda match: match[1] or "", "\n".join(blocks), flags=re.S
        )
        return "".join(code.split())

    def shows(self, signs: str | Sequence[str], within: str | None) -> bool:
        """Whether any of these texts is in the code, white space aside."""
        statements = self.statements(within)
        signs = [signs] if isinstance(signs, str) else signs
        return any("".join(sign.split()) in statements for sign in signs)

    def _ranges(self, within: str | None) -> list[tuple[int, int]]:
        if within is None:
            return [(1, len(self.text) + 1)]
        return self._table().get(within.replace(".<locals>", ""), [])

    def _table(self) -> Scopes:
        if self._scopes is None:
            self._scopes = scopes_of(self.text)
        return self._scopes


class Draft:
    """One patch's changes, on top of `base`. `roots` are those of `library`."""

    def __init__(
        self, base: dict[str, Source], library: str, roots: list[str], owner: Any = None
    ) -> None:
        self.base = base
        self.library = library
        self.roots = roots
        self.owner = owner
        self.changed: dict[str, Source] = {}

    def read(self, module: str) -> Source | None:
        if module not in self.changed and module not in self.base:
            is_own = module.partition(".")[0] == self.library
            path = module_files.source_file(module, self.roots if is_own else None)
            if path is None:
                return None
            self.base[module] = Source.read(path)
        return self.changed.get(module) or self.base[module]

    def replace(self, module: str, start: int, end: int, new: str, edit: Any) -> None:
        source = self.read(module)
        assert source
        self.changed[module] = source.replaced(start, end, new, self.owner, edit)

    def create(self, module: str, is_package: bool, text: str, edit: Any) -> None:
        folder = self.roots[0] if self.roots else ""
        if not disk.is_folder(folder):
            raise Conflict(f"{self.library} is not a folder, so {module} cannot be added to it")
        parent = module.rpartition(".")[0]
        inner = module.split(".")[1:]
        if not self.read(parent) and not disk.is_folder(disk.SEP.join([folder, *inner[:-1]])):
            self.create(parent, True, "", edit)
        path = disk.SEP.join([folder, *inner, *["__init__"] * is_package]) + ".py"
        self.changed[module] = Source(path, "", "utf-8", None).replaced(
            0, 0, text, self.owner, edit
        )

    def compile(self) -> None:
        for module, source in self.changed.items():
            try:
                source.code()
            except (SyntaxError, ValueError, RecursionError) as error:
                raise Conflict(f"the edited {module} does not compile: {error}") from None
