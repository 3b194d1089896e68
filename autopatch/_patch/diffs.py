"""`Patch.diff`: a unified diff, applied to a library's modules as they are imported.

The reader here takes a diff as tools write it, since a patched import loads no dependency.
`autopatch add` takes the forms in which people get and save them.
"""

from __future__ import annotations

from .._base.text import decode
from .edits import CHANGED, PRESENT, Conflict
from .hunks import Hunk, place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .draft import Draft

MAX_BYTES = 8 << 20
NO_FILE = "/dev/null"
_IDLE_SUFFIXES = (".pyi", ".md", ".rst", ".txt", "BUILD", ".bazel", ".bzl", "py.typed")


class FileChange:
    """The hunks for one module. `path` starts with the library's import name."""

    def __init__(self, path: str, is_new: bool, hunks: list[Hunk]) -> None:
        self.path = path
        self.is_new = is_new
        self.hunks = hunks
        self.module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    def apply(self, draft: Draft) -> str:
        source = draft.read(self.module)
        if self.is_new:
            text = "".join(f"{line}\n" for hunk in self.hunks for line in hunk.side("+"))
            if source is None:
                draft.create(self.module, self.path.endswith("/__init__.py"), text, self)
                return CHANGED
            if source.text.rstrip() == text.rstrip():
                return PRESENT
            raise Conflict(f"{self.path} exists already, with other contents")
        if source is None:
            raise Conflict(f"{self.path} does not exist")
        lines = source.text.removesuffix("\n").split("\n") if source.text else []
        outcome, shift = PRESENT, 0
        for hunk in self.hunks:
            try:
                at, is_present = place(
                    hunk, [line.rstrip() for line in lines], hunk.start - 1 + shift
                )
            except Conflict as conflict:
                raise Conflict(f"in {self.path}, {conflict}") from None
            shift = at - (hunk.start - 1) + len(hunk.side("+")) - len(hunk.side("-"))
            if not is_present:
                self._write(draft, hunk, lines, at)
                outcome = CHANGED
        return outcome

    def _write(self, draft: Draft, hunk: Hunk, lines: list[str], at: int) -> None:
        """Each run of changed lines by itself, so that `impact` knows which functions changed."""
        from itertools import groupby

        for is_context, group in groupby(hunk.lines, lambda line: line[0] == " "):
            run = list(group)
            old, new = ([text for mark, text in run if mark in (" ", sign)] for sign in "-+")
            if not is_context:
                source = draft.read(self.module)
                assert source
                start = sum(map(len, lines[:at])) + at
                end = start + sum(map(len, lines[at : at + len(old)])) + len(old)
                text = "\n" * (start > len(source.text)) + "".join(f"{line}\n" for line in new)
                draft.replace(self.module, min(start, len(source.text)), end, text, self)
                lines[at : at + len(old)] = new
            at += len(new)


class Diff:
    def __init__(self, file_name: str) -> None:
        self.file_name = file_name
        self.changes: list[FileChange] = []
        self._data = b""

    def read(self, data: bytes, library: str) -> None:
        """The catalogue hands over the bytes that the lock and the digest cover."""
        self._data = data
        if len(data) > MAX_BYTES:
            raise ValueError(f"{self.file_name} is larger than {MAX_BYTES >> 20} MiB")
        try:
            for old, new, hunks in _parse(decode(data)):
                path = path_in_library(old if new == NO_FILE else new, library)
                if path and new != NO_FILE and not is_idle(path):
                    if not path.endswith(".py"):
                        raise ValueError(f"it changes {path}, which is not Python source")
                    self.changes.append(FileChange(path, old == NO_FILE, hunks))
        except ValueError as error:
            raise ValueError(f"{self.file_name}: {error}") from None
        if not self.changes:
            raise ValueError(f"{self.file_name} changes no module of {library}")

    @property
    def modules(self) -> list[str]:
        """With the packages above a new module, which may be new too."""
        names = [change.module for change in self.changes]
        for change in self.changes:
            parts = change.module.split(".") if change.is_new else []
            names += [".".join(parts[:end]) for end in range(2, len(parts))]
        return names

    def fingerprint(self) -> object:
        return self._data

    def apply(self, draft: Draft, probing: bool) -> str:
        outcomes = [change.apply(draft) for change in self.changes]
        return CHANGED if CHANGED in outcomes else PRESENT


def is_idle(path: str) -> bool:
    """Whether a file inside a package has no effect on a program."""
    return path.endswith(_IDLE_SUFFIXES)


def path_in_library(path: str, library: str) -> str | None:
    """From the import name on, or None for a file outside the package, such as a test."""
    parts = path.split("/")
    if ".." in parts:
        raise ValueError(f"the path {path} leaves the package")
    for index, part in enumerate(parts):
        if part in ("test", "tests", "doc", "docs", "examples", "benchmarks"):
            return None
        if part == library or parts[index:] == [f"{library}.py"]:
            return "/".join(parts[index:])
    return None


def _parse(text: str) -> list[tuple[str, str, list[Hunk]]]:
    files: list[tuple[str, str, list[Hunk]]] = []
    lines = text.split("\n")[::-1]
    while lines:
        line = lines.pop()
        if line.startswith("--- ") and lines and lines[-1].startswith("+++ "):
            old, new = (each[4:].partition("\t")[0].strip() for each in (line, lines.pop()))
            files.append((old, new, []))
        elif line.startswith("@@ -") and files:
            files[-1][2].append(_parse_hunk(line, lines))
        elif line.startswith(("rename to ", "copy to ")) and line.endswith(".py"):
            raise ValueError("it renames or copies a module; `autopatch add` can convert it")
    return files


def _parse_hunk(header: str, remaining: list[str]) -> Hunk:
    _, ranges, heading = header.split("@@", 2)
    (start, old_count), (_, new_count) = (
        map(int, f"{each[1:]},1".split(",")[:2]) for each in ranges.split()
    )
    start += not old_count  # An empty range names the line before it.
    lines = []
    while old_count > 0 or new_count > 0:
        line = (remaining.pop() or " ") if remaining else "?"  # Editors strip a lone space.
        if line[0] not in " +-\\":
            raise ValueError(f"the hunk at line {start} is cut short")
        if line[0] != "\\":
            lines.append((line[0], line[1:]))
            old_count -= line[0] != "+"
            new_count -= line[0] != "-"
    if old_count or new_count:
        raise ValueError(f"the hunk at line {start} has other lines than its header counts")
    return Hunk(start, heading, lines)
