"""`autopatch add`: check a diff against the installed library, and keep it as a patch."""

from __future__ import annotations

from .._authoring import adding, folders
from .._authoring.stack import Stack
from .._base.report import first_few
from .._edit.source import module_of
from .common import report_written, stdout_reserved
from .parser import Parser, add_patch_options


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch add", description="Keep a diff of a library as a patch.")
    parser.add_argument("diff", metavar="DIFF", help="a unified diff, or - for standard input")
    parser.add_argument(
        "--name", help="patch name (default: from the commit's subject or the file)"
    )
    add_patch_options(parser)
    options = parser.parse_args(argv)

    incoming = adding.receive(options.diff, options.exclude)
    target, name = incoming.target, folders.checked_name(options.name or incoming.default_name())
    reproducer = folders.reproducer_files(options.reproducer)
    catalogue = folders.catalogue(options.into)
    with stdout_reserved():
        stack = Stack(target, catalogue)
    draft, (diff, notes) = adding.check(incoming, stack)

    folder = catalogue / target.library / name
    link = options.upstream or incoming.link()
    files = folders.diff_patch(
        target, diff, incoming.story(), options.kind, link, stack.next_order()
    )
    folders.create(folder, files | reproducer)
    changed = first_few(sorted({*map(module_of, draft.changed)}))
    print(f"Added {target.library}.{name} in {folder}. It edits {changed} of {target}.")
    if incoming.left_out:
        print(f"Left out, as tests, docs or other unused files: {first_few(incoming.left_out)}")
    report_written(folder, notes)
    return 0
