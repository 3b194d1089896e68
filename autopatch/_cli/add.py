"""`autopatch add`: check a diff against the installed library, and keep it as a patch."""

from __future__ import annotations

import sys
from pathlib import Path

from .._authoring import folders, rebase, received, target
from .._base.usage import UsageError
from .._patch.declaration import KINDS
from .._patch.diffs import MAX_BYTES
from .._patch.edits import Conflict
from .common import report_written
from .parser import Parser, add_into

_MOST_NAMED = 8


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch add", description="Keep a diff of a library as a patch.")
    parser.add_argument("diff", metavar="DIFF", help="a unified diff, or - for standard input")
    parser.add_argument("--name", help="the patch's name (default: from the subject or the file)")
    add_into(parser)
    parser.add_argument("--kind", choices=KINDS, default=KINDS[0], help="default: %(default)s")
    options = parser.parse_args(argv)

    origin = "the input" if options.diff == "-" else options.diff
    diff = received.read(_read(options.diff), origin)
    library, lacking = target.find(diff.files)
    files, left_out = target.sort_out(diff.files, library, lacking)
    if not files:
        raise UsageError(f"{origin} changes no module of {library}, only {_some(left_out)}")
    stem = Path(files[0].new if options.diff == "-" else options.diff).stem
    name = folders.checked_name(options.name or folders.name_from(diff.subject or stem))
    catalogue = folders.catalogue(options.into)

    draft = rebase.new_draft(library, rebase.beneath(library, catalogue, name))
    try:
        rebase.apply(files, draft)
        text = rebase.finished_diff(draft)
    except Conflict as conflict:
        raise UsageError(f"{origin} conflicts with {library}: {conflict}") from None
    if not text:
        raise UsageError(f"{library}, with the patches that you have, already contains {origin}")

    changed = ", ".join(sorted(draft.changed))
    story = f"{diff.subject or f'A fix of {changed}.'}\n\nThe diff was made for {library}."
    folder = catalogue / library.library / name
    patch = folders.diff_patch(library, story, options.kind)
    folders.create(folder, {"patch.py": patch, folders.DIFF_FILE: text})
    print(f"Added {library.library}.{name} in {folder}. It edits {changed} of {library}.")
    if left_out:
        print(f"Left out, as tests, docs or other files that no program runs: {_some(left_out)}")
    report_written(folder)
    return 0


def _read(name: str) -> bytes:
    try:
        with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        hint = "; autopatch fetches nothing, so pipe it in from curl" if "://" in name else ""
        raise UsageError(f"cannot read {name}: {error.strerror}{hint}") from None


def _some(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
