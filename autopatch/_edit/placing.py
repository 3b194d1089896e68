"""Applying a diff to a draft: by line where the file is the one it was made for, else by syntax."""

from __future__ import annotations

import builtins
import functools
import hashlib
import re
import symtable
import warnings
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from .._base.report import Conflict, first_few
from .outline import DEFINITION, OWN_HEADING, Outline
from .source import UNPARSABLE, Source, Splice, text_of

if TYPE_CHECKING:
    from .diff import FileDiff, Hunk
    from .matching import Change
    from .source import Draft

MAKES_GLOBALS = re.compile(
    r"import \*|\b(?:globals|vars|locals)\(\)|\bexec\(|sys\.modules\[__name__"
)


class Failure(NamedTuple):
    """A change without a certain place. `guess` holds the likeliest lines, and the new ones."""

    name: str
    hunk: Hunk | None
    why: str
    expected: list[str] = []  # noqa: RUF012
    guess: Splice | None = None
    context: tuple[list[str], list[str]] = ([], [])  # the lines above and below the expected ones

    def __str__(self) -> str:
        if self.hunk is None:
            return f"{self.name} {self.why}"
        return f"in {self.name}, the hunk at line {self.hunk.start + 1} {self.why}"


class Placement(NamedTuple):
    splices: list[Splice]
    failures: list[Failure]
    is_exact: bool


def apply_diff(files: list[FileDiff], draft: Draft, edit: Any = None) -> bool:
    """False if the draft has all of it already. Raises Conflict."""
    before = dict(draft.changed)
    if failures := try_diff(files, draft, edit):
        raise Conflict(first_few(list(dict.fromkeys(map(str, failures))), "; ", 3))
    return draft.changed != before


def try_diff(files: list[FileDiff], draft: Draft, edit: Any = None) -> list[Failure]:
    """Apply every change that has a certain place, and return the others."""
    failures: list[Failure] = []
    originals = {file.name: draft.file(file.name) for file in files}
    drifted = set()
    for file in files:
        name = file.name
        if why := _prepare(file, draft, edit):
            old, new = ([text for hunk in file.hunks for text in hunk.side(sign)] for sign in "-+")
            failures.append(Failure(name, None, why, old, Splice(0, 0, new)))
        elif file.old and file.new and (source := draft.file(name)):
            placement = place(source, file)
            failures += _after(placement.splices, placement.failures)
            drifted.update([] if placement.is_exact else [name])
            if placement.splices:
                draft.splice(name, placement.splices, edit)
    for name, before in originals.items() if not failures else ():
        after = draft.file(name)
        if before and after and (names := _newly_undefined(before, after, name in drifted)):
            failures.append(Failure(name, None, f"would use {first_few(names)}, which it lacks"))
    return failures


def _prepare(file: FileDiff, draft: Draft, edit: Any) -> str | None:
    """Add, delete or move the file. The result says why that cannot be done."""
    source = draft.file(file.name)
    if not (file.old and file.new):
        lines = [text for hunk in file.hunks for text in hunk.side("+" if file.new else "-")]
        if source and [*map(str.split, filter(str.strip, source.lines))] != [
            *map(str.split, filter(str.strip, lines))
        ]:
            return "exists already, with other contents" if file.new else "has other contents"
        if file.new and not source:
            draft.write(file.new, text_of(lines), edit)
        elif file.old and source:
            draft.changed[file.old] = None
    elif file.move and (moved := draft.file(file.old)):
        if source and file.move == "rename":
            return "exists already"
        if not source:
            draft.write(file.new, moved.text, edit)
        if file.move == "rename":
            draft.changed[file.old] = None
    elif not source:
        return "is moved from a file that is not installed" if file.move else "does not exist"
    return None


def place(source: Source, file: FileDiff) -> Placement:
    outline = Outline(source.lines)
    hashes = _blob_hashes(source) if file.blobs else []
    is_base, is_result = (any(h.startswith(blob) for h in hashes) for blob in file.blobs or "--")
    if is_result and not is_base:
        return Placement([], [], True)
    shifts = [_verbatim_shift(hunk, outline, is_base) for hunk in file.hunks]
    is_exact = set(shifts) <= {0} and (is_base or not file.blobs)
    splices: list[Splice] = []
    loose = []
    for hunk, shift in zip(file.hunks, shifts, strict=True):
        # Without context, the same line number in another file is no evidence.
        if shift is not None and (is_exact or " " in dict(hunk.lines)):
            splices += _splices(hunk, shift)
        elif not _is_there_verbatim(hunk, outline):
            loose.append(hunk)
    failures = _place_by_syntax(outline, file, loose, splices) if loose else []
    splices.sort(key=lambda splice: splice[:2])
    if any(one.end > other.start for one, other in pairwise(splices)):
        return Placement([], [Failure(file.name, None, "has lines that two hunks claim")], False)
    return Placement(splices, failures, is_exact)


def _blob_hashes(source: Source) -> list[str]:
    """What git would call the file, with either line end and either hash function."""
    forms = [
        text.encode(source.encoding) for text in (source.text, source.text.replace("\n", "\r\n"))
    ]
    blobs = [b"blob %d\0%b" % (len(data), data) for data in forms]
    return [hashlib.new(name, blob).hexdigest() for name in ("sha1", "sha256") for blob in blobs]


def _splices(hunk: Hunk, shift: int) -> list[Splice]:
    splices, line, position = [], hunk.start + shift, 0
    for start, end in hunk.runs():
        line += start - position
        new = [text for sign, text in hunk.lines[start:end] if sign == "+"]
        splices.append(Splice(line, line + (end - start - len(new)), new))
        line, position = splices[-1].end, end
    return splices


def _verbatim_shift(hunk: Hunk, outline: Outline, is_base: bool = False) -> int | None:
    """How far the hunk's very text lies from its line. It may move only with its own definition."""
    own = OWN_HEADING.match(hunk.heading)
    shifts = [0]
    if own and not is_base:
        scopes = outline.scopes_named[own[1].rpartition(".")[2]]
        shifts = [each.node.lineno - int(own[2]) for each in scopes if each.name == own[1]]
    old, lines = [text.rstrip() for text in hunk.side("-")], outline.lines
    runs = hunk.runs()
    # Context above the change and none below means that the hunk ends the file.
    ends_the_file = runs and runs[0][0] and runs[-1][1] == len(hunk.lines)
    found = [
        shift
        for shift in shifts
        for start in [hunk.start + shift]
        if 0 <= start <= len(lines)
        and [text.rstrip() for text in lines[start : start + len(old)]] == old
        and (is_base or not ends_the_file or start + len(old) == len(lines))
        and (is_base or own or _is_under_heading(hunk, lines, start))
    ]
    if not (old or hunk.start or is_base) and lines[: len(hunk.lines)] == hunk.side("+"):
        return None  # The file was empty, and has been filled.
    return found[0] if len(found) == 1 else None


def _is_there_verbatim(hunk: Hunk, outline: Outline) -> bool:
    """Whether the new side is at its line, and the old side is not somewhere near it."""
    undone = hunk.reversed()._replace(
        start=hunk.start if OWN_HEADING.match(hunk.heading) else hunk.new_start
    )
    if " " not in dict(hunk.lines) or (shift := _verbatim_shift(undone, outline)) is None:
        return False
    start, reach = undone.start + shift, len(hunk.lines)
    near = outline.lines[max(start - reach, 0) : start + 2 * reach]
    old, text = (text_of(["", *map(str.rstrip, lines)]) for lines in (hunk.side("-"), near))
    return old not in text


def _is_under_heading(hunk: Hunk, lines: list[str], start: int) -> bool:
    """Whether the heading that git or `diff -p` wrote is one that they would write here."""
    if not DEFINITION.match(hunk.heading):
        return True
    is_nearest, floor = True, None
    for number in reversed(range(start)):
        line = lines[number]
        if DEFINITION.match(line):
            indent = len(line) - len(line.lstrip())
            if (is_nearest or indent < floor) and line.strip().startswith(hunk.heading):  # type: ignore[operator]
                return True
            is_nearest, floor = False, min(indent, indent if floor is None else floor)
            if not indent:
                break
    return False


def _place_by_syntax(
    outline: Outline, file: FileDiff, hunks: list[Hunk], splices: list[Splice]
) -> list[Failure]:
    from .matching import Change
    from .members import Members

    try:
        members = Members(outline, file.hunks)
    except UNPARSABLE:
        return [Failure(file.name, None, "cannot be parsed")]
    _claim_lines(outline, hunks)
    comments: list[Splice] = []
    failures, has_code = [], False
    for change in (Change(outline, hunk, run) for hunk in hunks for run in hunk.runs()):
        has_code |= change.has_code
        try:
            if splice := members.splice_for(change):
                (splices if change.has_code or _is_in_a_string(change) else comments).append(splice)
        except Conflict as conflict:
            if change.has_code or _is_in_a_string(change):  # A comment may be left out.
                votes = change.resemblances()
                line = change.hunk.start + len(change.above)
                line = max(votes, key=lambda at: (votes[at], -abs(at - line)), default=line)
                count = len(outline.lines)
                guess = Splice(min(line, count), min(line + len(change.old), count), change.new)
                context = change.above[-3:], change.below[:3]
                failures.append(
                    Failure(file.name, change.hunk, str(conflict), change.old, guess, context)
                )
    splices += members.import_splices()
    if splices or not has_code:  # Comments alone do not keep a diff from being contained.
        code = {line for start, end, _ in splices for line in range(start, end + 1)}
        splices += [
            each for each in comments if code.isdisjoint(range(each.start + 1, each.end + 1))
        ]
    return failures


def _claim_lines(outline: Outline, hunks: list[Hunk]) -> None:
    """A diff that mends two similar passages must not take each for a rival of the other."""
    lines = [line.rstrip() for line in outline.lines]
    numbers: dict[str, list[int]] = {}
    for number, line in enumerate(lines):
        numbers.setdefault(line, []).append(number)
    alike: dict[tuple[str, ...], list[Hunk]] = {}
    for hunk in hunks:
        alike.setdefault(tuple(map(str.rstrip, hunk.side("-"))), []).append(hunk)
    for old, group in alike.items():
        rare = min(
            range(len(old)), key=lambda index: len(numbers.get(old[index], ())), default=None
        )
        starts = [] if rare is None else [number - rare for number in numbers.get(old[rare], ())]
        starts = [start for start in starts if tuple(lines[start : start + len(old)]) == old]
        for start, hunk in zip(starts, group, strict=False) if len(starts) == len(group) else ():
            for number in range(start, start + len(old)):
                # Hunks with little context may share lines, which then belong to neither.
                shared = outline.claims.setdefault(number, hunk.start) != hunk.start
                outline.claims.pop(number) if shared else None


def _is_in_a_string(change: Change) -> bool:
    """In a template of C++, say, a line that starts with `#` is no comment."""
    strings, places = change.outline.continuations[1], change.outline.places
    above = [keys for keys in change.tokens.by_line[: change.start] if keys][-1:]
    below = [keys for keys in change.tokens.by_line[change.end :] if keys][:1]
    gaps = [[n + 1 for n in places[keys]] for keys in above] + [places[keys] for keys in below]
    return any(lines and strings.issuperset(lines) for lines in gaps)


def _after(splices: list[Splice], failures: list[Failure]) -> list[Failure]:
    """The failures, with their guesses moved to where those lines are once the splices are made."""
    moved = []
    for failure in failures:
        if guess := failure.guess:
            growth = sum(
                len(new) - (end - start) for start, end, new in splices if end <= guess.start
            )
            failure = failure._replace(
                guess=Splice(guess.start + growth, guess.end + growth, guess.new)
            )
        moved.append(failure)
    return moved


def _newly_undefined(before: Source, after: Source, has_drifted: bool) -> list[str]:
    """The globals that the diff takes away while they are in use, or that only its base had."""
    if before is after or not (used := undefined_globals(after.text)[0]):
        return []
    were_undefined, were_defined = undefined_globals(before.text)
    return sorted(used - were_undefined if has_drifted else used & were_defined)


@functools.lru_cache(16)
def undefined_globals(text: str) -> tuple[set[str], set[str]]:
    """The globals that a module reads and never binds, and those that it binds."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tables = [symtable.symtable(text, "<source>", "exec")]
    except UNPARSABLE:
        return set(), set()  # Compiling it says why.
    used, bound = set(), set()
    for table in tables:
        tables += table.get_children()
        for name in table.get_identifiers():
            # `table.lookup` scans all children for each name, which is slow in a long module.
            flags = vars(table)["_table"].symbols[name]
            symbol = symtable.Symbol(name, flags, module_scope=table is tables[0])
            if symbol.is_global() or table is tables[0]:
                used.update([name] * symbol.is_referenced())
                bound.update([name] * (symbol.is_assigned() or symbol.is_imported()))
    unknown = {name for name in used - bound - vars(builtins).keys() if not name.startswith("__")}
    return set() if MAKES_GLOBALS.search(text) else unknown, bound
