"""`autopatch new`: start a patch and its reproducer."""

from __future__ import annotations

import keyword

from .._authoring import folders, template
from .._base.report import UsageError
from .common import report_written
from .parser import Parser, add_into


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch new", description="Start a patch and its reproducer.")
    parser.add_argument("library", metavar="LIBRARY", help="its import name, such as flag_gems")
    parser.add_argument("name", metavar="NAME", help="the patch's name, such as sum_overflow")
    add_into(parser)
    options = parser.parse_args(argv)

    library = options.library
    if not library.isidentifier() or keyword.iskeyword(library):
        raise UsageError(f"{library!r} is not a top-level import name, such as flag_gems")
    name = folders.checked_name(options.name)
    folder = folders.catalogue(options.into) / library / name
    folders.create(folder, template.files_for(library))
    print(f"Created {folder / 'patch.py'} and {folder / 'reproduce.py'}.")
    report_written(folder)
    print(f"Fill them in, then run `autopatch verify {library}.{name}`.")
    return 0
