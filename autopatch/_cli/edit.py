"""`autopatch edit`: change a copy of a module in an editor, and keep the difference as a patch."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from .._authoring import adding, drafts, editor, folders, target
from .._authoring.moves import followed
from .._authoring.stack import Stack
from .._base.atomic import write_atomically
from .._base.report import Conflict, UsageError
from .._edit.diff import read_stored
from .common import report_written, stdout_reserved
from .parser import Parser, add_patch_options


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser(prog="autopatch edit", description="Edit a copy of a module, as a patch.")
    parser.add_argument(
        "module", nargs="?", metavar="MODULE", help="a dotted name, such as jax._src.nn.functions"
    )
    parser.add_argument(
        "--resolve",
        metavar="DIFF",
        help="open the conflicts of a diff, or of the patch with this id, with markers",
    )
    parser.add_argument("--name", help="patch name; an existing name continues that edit")
    add_patch_options(parser)
    options: argparse.Namespace = parser.parse_args(argv)
    if not (options.module or options.resolve):
        parser.error("give a module, or --resolve with a diff")
    if options.resolve == "-":
        parser.error("the editor needs the terminal, so save the diff as a file first")
    return options


def main(argv: list[str]) -> int:
    options = _parse(argv)
    module = (options.module or "").removesuffix(".py").replace("/", ".").removesuffix(".__init__")
    reproducer = folders.reproducer_files(options.reproducer)
    folder = options.resolve and folders.stored_patch(options.resolve, options.into)
    incoming = (
        None if folder or not options.resolve else adding.receive(options.resolve, options.exclude)
    )
    library = (
        incoming.target
        if incoming
        else target.named(folder.parent.name if folder else module.partition(".")[0])
    )
    if not folder:
        default = (
            incoming.default_name() if incoming else folders.name_from(module.split(".", 1)[-1])
        )
        name = folders.checked_name(options.name or default)
        folder = folders.catalogue(options.into) / library.library / name
    stored = _stored_diff(folder)
    with stdout_reserved():
        stack = Stack(library, folder.parent.parent)
    record = stack.find(folder.name) if stored else None

    draft = stack.below(record)
    try:
        files = read_stored(stored.read_bytes(), library.library) if stored else []
    except ValueError as error:
        raise UsageError(f"{stored} cannot be read: {error}") from None
    files = files + incoming.files if incoming else target.without(files, options.exclude)
    if stored and adding.placed(files, draft.next()):
        files = followed(files, draft)
    failures = adding.placed(files, draft)
    names = [] if failures else [name for name, source in draft.changed.items() if source]
    if module:
        if not (own := module.partition(".")[0] == library.library and draft.name_of(module)):
            raise UsageError(f"{library} has no Python source for {module}")
        try:
            draft.next().splice(own, [])
        except Conflict as conflict:
            raise UsageError(str(conflict)) from None
        names = [own]
    if not (names or failures):
        raise UsageError(f"{library} already contains {options.resolve}")

    with editor.edited(draft, names, failures):
        diff, notes = drafts.checked(draft, stack, record)
        if stored and not diff:
            drop = f"autopatch remove {library.library}.{folder.name}"
            raise UsageError(f"nothing is left of the patch; to drop it, run `{drop}`")
        if stored:
            write_atomically(stored, diff.encode())
            folders.add_files(folder, reproducer)
        elif diff:
            story = (
                incoming.story("adapted")
                if incoming
                else f"An edit of {module}.\n\nThe diff was made for {library}."
            )
            link = options.upstream or (incoming.link() if incoming else None)
            patch = folders.diff_patch(library, diff, story, options.kind, link, stack.next_order())
            folders.create(folder, patch | reproducer)
    print(f"Saved {library.library}.{folder.name} in {folder}." if diff else "Nothing was changed.")
    if diff:
        report_written(folder, notes)
    return 0


def _stored_diff(folder: Path) -> Path | None:
    found = [*folder.glob("*.diff"), *folder.glob("*.patch")]
    if os.path.lexists(folder) and len(found) != 1:
        raise UsageError(f"{folder} exists, and is not a patch of one diff; choose another --name")
    return found[0] if found else None
