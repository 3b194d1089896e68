"""`autopatch pack`: build a module pack from a library's fatbins and ZLUDA's cache."""

from __future__ import annotations

import sys

from .._base.report import UsageError
from .._base.usage import Parser
from ..pack.code_object import TARGETS
from ..pack.errors import PackError

_EXTRA_MODULES = {"blake3", "fnv_c", "lz4", "zstandard", "_cffi_backend"}


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="autopatch pack",
        description="Build a module pack from a library's fatbins and ZLUDA's cache.",
    )
    parser.add_argument("library", metavar="DLL", help="a file that holds fatbin containers")
    parser.add_argument("database", metavar="DB", help="ZLUDA's cache (zluda2.db); only read")
    parser.add_argument("libcuda", metavar="LIBCUDA", help="the ZLUDA library that filled it")
    parser.add_argument("out", metavar="OUT", help="the pack folder")
    parser.add_argument(
        "--switches",
        metavar="S",
        help="the switch set to take, where several are cached; '' is the set with no switches",
    )
    parser.add_argument("--arch", choices=TARGETS, default="gfx1101", help="default: %(default)s")
    options = parser.parse_args(argv)
    if not options.out:
        # An unset shell variable must not turn the working directory into a pack.
        parser.error("OUT is empty")

    try:
        from ..pack.build import build_pack
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA_MODULES:
            raise
        raise UsageError(
            f"{error.name} is missing; install the `pack` extra: pip install 'autopatch[pack]'"
        ) from error

    try:
        contents = build_pack(
            options.library,
            options.database,
            options.libcuda,
            options.out,
            target=options.arch,
            switches=options.switches,
        )
    except PackError as error:
        print(f"{parser.prog}: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 1
    print(
        f"{len(contents.modules)} modules, {len(contents.empty)} empty,"
        f" {len(contents.missing)} missing; {contents.target}, switches {contents.switches!r}"
    )
    return 0
