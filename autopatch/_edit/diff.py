"""Unified diffs: the one parser, and the form in which a draft's changes are stored."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from .._base.disk import decode
from .source import definitions_in, module_of, text_of, tree_of

if TYPE_CHECKING:
    from .source import Draft

MAX_BYTES, MAX_LINES, MAX_FILES, MAX_PATH = 8 << 20, 200_000, 5_000, 500
_MOST_LOST_BLANKS = 3
_HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@(.*)")
# `diff` puts a date after a tab, which a chat window turns into spaces.
_DATE = re.compile(r"\t| (?=\d{4}-\d\d-\d\d |[A-Z][a-z]{2} [A-Z][a-z]{2} )")
_BESIDE_THE_PACKAGE = ("test", "tests", "doc", "docs", "examples", "benchmarks")
_NEVER_READ = re.compile(
    r"(?:^|/)(?:(?:README|CHANGE|LICEN[CS]E|BUILD|CMakeLists)[^/]*(?<!\.py)|py\.typed)$"
    r"|\.(?:pyi|pyc|bazel|bzl)$"
)


class Hunk(NamedTuple):
    """`lines` are pairs of " ", "-" or "+" and a text. `start` and `new_start` are indices."""

    start: int
    new_start: int
    heading: str
    lines: list[tuple[str, str]]

    def side(self, sign: str) -> list[str]:
        """The old ("-") or the new ("+") lines, with the context."""
        return [text for mark, text in self.lines if mark in (" ", sign)]

    def runs(self) -> list[tuple[int, int]]:
        """The start and end in `lines` of each run of changed lines."""
        signs = "".join(sign for sign, _ in self.lines)
        return [match.span() for match in re.finditer(r"[-+]+", signs)]

    def reversed(self) -> Hunk:
        swapped = [({"-": "+", "+": "-"}.get(sign, sign), text) for sign, text in self.lines]
        return Hunk(self.new_start, self.start, self.heading, swapped)


class FileDiff(NamedTuple):
    """`old` is None for a new file, and `new` for a deleted one. `blobs` are git's two hashes."""

    old: str | None
    new: str | None
    hunks: list[Hunk]
    move: str = ""  # "rename" or "copy"
    blobs: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.new or self.old or ""


def parse_diff(text: str) -> list[FileDiff]:
    """Text between the files is skipped, as `patch` skips it. Raises ValueError."""
    lines, files = text.split("\n"), []
    in_git_header, index = False, 0
    while index < len(lines):
        line, index = lines[index], index + 1
        if line.startswith("diff --git "):
            files.append(FileDiff(*_git_names(line[11:]), []))
            in_git_header = True
        elif line.startswith("--- ") and "".join(lines[index : index + 1]).startswith("+++ "):
            old, new = _name(line[4:]), _name(lines[index][4:])
            header = files.pop() if in_git_header else FileDiff(None, None, [])
            files.append(header if header.move else header._replace(old=old, new=new))
            in_git_header, index = False, index + 1
        elif line.startswith("@@") and files:
            hunk, index = _parse_hunk(lines, index - 1)
            files[-1].hunks.append(hunk)
        elif in_git_header:
            files[-1] = _with_git_header(files[-1], line)
            in_git_header = line[:1].isalpha()
        elif line.startswith("Binary files ") and line.endswith(" differ"):
            name = _name(line.removesuffix(" differ").rpartition(" and ")[2])
            files.append(FileDiff(name, name, []))
        if len(files) > MAX_FILES:
            raise ValueError(f"it changes more than {MAX_FILES:,} files")
    return files


def checked_text(data: bytes, errors: str = "strict") -> str:
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
    text = decode(data, errors)
    if text.count("\n") > MAX_LINES:
        raise ValueError(f"it has more than {MAX_LINES:,} lines")
    return text


def _name(header: str) -> str | None:
    if len(header) > MAX_PATH:
        raise ValueError(f"a file's name is longer than {MAX_PATH} characters")
    name, *date = _DATE.split(header, maxsplit=1)
    name = _unquoted(name.strip())
    # `diff -N` dates a file that does not exist at the start of the epoch, in the local time zone.
    if name == "/dev/null" or re.match(r"1970-01-01 |1969-12-31 ", "".join(date).lstrip()):
        return None
    return re.sub(r"^[abciow]/", "", name)


def _unquoted(name: str) -> str:
    if len(name) > 1 and name[0] == name[-1] == '"':  # git writes odd bytes as C's escapes.
        return os.fsdecode(os.fsencode(name[1:-1]).decode("unicode_escape").encode("latin-1"))
    return name.replace("\\", "/")


def _git_names(both: str) -> tuple[str | None, str | None]:
    """The two names are equally long, unless the file is moved and later lines give them."""
    middle = len(both.rstrip()) // 2
    return _name(both[:middle]), _name(both[middle:])


def _with_git_header(file: FileDiff, line: str) -> FileDiff:
    if found := re.match(r"(rename|copy) (from|to) (.*)", line):
        side = "old" if found[2] == "from" else "new"
        return file._replace(move=found[1], **{side: _name(found[3])})  # type: ignore[arg-type]
    if found := re.match(r"index ([0-9a-f]{7,})\.\.([0-9a-f]{7,})", line):
        return file._replace(blobs=found.groups())
    if line.startswith("new file mode "):
        return file._replace(old=None)
    return file._replace(new=None) if line.startswith("deleted file mode ") else file


def _parse_hunk(lines: list[str], index: int) -> tuple[Hunk, int]:
    """The hunk whose header is at `index`, and the index after it."""
    place = f"line {index + 1}"
    if not (header := _HUNK_HEADER.match(lines[index])):
        raise ValueError(f"{place} is not a hunk header with two line ranges")
    start, old, new_start, new = (int(number or 1) for number in header.groups()[:4])
    # An empty range names the line before it.
    hunk = Hunk(start - bool(old), new_start - bool(new), header[5].strip(), [])
    index += 1
    while (old > 0 or new > 0) and index < len(lines) and lines[index][:1] in " +-\\":
        line, index = lines[index] or " ", index + 1  # Editors strip a lone space.
        if line[0] != "\\":
            hunk.lines.append((line[0], line[1:]))
            old, new = old - (line[0] != "+"), new - (line[0] != "-")
    following = "".join(lines[index : index + 1])
    if 0 < old == new <= _MOST_LOST_BLANKS:  # Blank context at the very end is easily left behind.
        hunk.lines.extend([(" ", "")] * old)
    elif old or new or re.match(r"\+(?!\+\+ )|-(?!-)", following):
        raise ValueError(f"the hunk at {place} has other lines than its header counts")
    return hunk, index


def path_in(library: str, name: str) -> str | None:
    """The path from the import name on, or None for a file outside the package, such as a test."""
    parts = re.sub(r".*\b(?:site|dist)-packages/", "", name).split("/")
    if ".." in parts:
        raise ValueError(f"the path {name} leaves the package")
    for index, part in enumerate(parts):
        if part == library or parts[index:] == [f"{library}.py"]:
            return "/".join(parts[index:])
        if part in _BESIDE_THE_PACKAGE and parts[0]:
            break
    return None


def is_never_read(name: str) -> bool:
    """Whether a file inside a package has no effect on a program, as a type stub has none."""
    return bool(_NEVER_READ.search(name))


def read_stored(data: bytes, library: str) -> list[FileDiff]:
    """The changes to a library's modules in the diff of a patch. Raises ValueError."""
    files = []
    for file in parse_diff(checked_text(data)):
        name = path_in(library, file.name)
        if name and not is_never_read(name):
            if not name.endswith(".py"):
                raise ValueError(f"it changes {name}, which is not Python source")
            old = path_in(library, file.old or "") if file.move else name
            files.append(file._replace(old=file.old and (old or file.old), new=file.new and name))
    if not files:
        raise ValueError(f"it changes no module of {library}")
    return files


def modules_changed(files: list[FileDiff]) -> list[str]:
    """With the packages above a new module, which may be new too."""
    names = {}
    for file in files:
        names.update(dict.fromkeys(module_of(name) for name in (file.old, file.new) if name))
        parts = module_of(file.name).split(".") if file.move or not file.old else []
        names.update(dict.fromkeys(".".join(parts[:end]) for end in range(2, len(parts))))
    return list(names)


def render(draft: Draft) -> str:
    """The draft's changes as a diff from site-packages."""
    output = []
    for name, source in sorted(draft.changed.items()):
        before = draft.before(name)
        old, new = before.lines if before else [], source.lines if source else []
        if (old, bool(before)) != (new, bool(source)):
            output.append(f"--- a/{name}" if before else "--- /dev/null")
            output.append(f"+++ b/{name}" if source else "+++ /dev/null")
            # A file needs a line, or other tools would not see that it is added or deleted.
            for hunk in hunks_between(old, new) or [Hunk(0, 0, "", [("+-"[not source], "")])]:
                output += [_header(hunk), *(sign + text for sign, text in hunk.lines)]
    return "".join(f"{line}\n" for line in output)


def hunks_between(old: list[str], new: list[str]) -> list[Hunk]:
    """Each hunk's heading names the definition in which it starts, and that definition's line."""
    from .comparing import changes_between, first_of_run, grouped

    groups = grouped(changes_between(old, new))
    scope_of = [""] * (len(old) + 1)
    for name, node in definitions_in(tree_of(text_of(old))) if groups else ():
        inside = range(node.lineno, node.end_lineno)
        scope_of[inside.start : inside.stop] = [f"in {name} at {node.lineno}"] * len(inside)
    hunks, growth, position = [], 0, -3
    for group in groups:
        # The context reaches above a run of equal lines, or the run's length would be unknown.
        position = max(min(group[0].start - 3, first_of_run(group[0], old) - 1), position + 3)
        hunk = Hunk(position, position + growth, scope_of[position], [])
        for start, end, added in group:
            hunk.lines.extend((" ", text) for text in old[position:start])
            hunk.lines.extend(
                [*(("-", text) for text in old[start:end]), *(("+", t) for t in added)]
            )
            position, growth = end, growth + len(added) - (end - start)
        hunk.lines.extend((" ", text) for text in old[position : position + 3])
        hunks.append(hunk)
    return hunks


def _header(hunk: Hunk) -> str:
    counts = len(hunk.side("-")), len(hunk.side("+"))
    old, new = (f"{start + bool(n)},{n}" for start, n in zip(hunk[:2], counts, strict=True))
    return f"@@ -{old} +{new} @@ {hunk.heading}".rstrip()
