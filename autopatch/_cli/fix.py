"""`autopatch fix`: find the fix of a failing command in another release, and keep it as a patch."""

from __future__ import annotations

import dataclasses
import os
import shlex
import sys
from pathlib import Path

from .._authoring import folders
from .._authoring.fixing import Fixer, Request, Result
from .._base.report import UsageError, first_few
from . import terminal
from .common import (
    end_like_ctrl_c,
    leave_the_working_directory_out,
    print_json,
    report_written,
    spare_the_syntax_trees,
    stdout_reserved,
)
from .parser import Parser, add_into, cores, positive


def _parse(argv: list[str]) -> tuple[Request, bool]:
    parser = Parser(
        prog="autopatch fix",
        usage="%(prog)s [LIBRARY] [--from SOURCE] [--check COMMAND] [--into DIR] [--name NAME]"
        " [--max-minutes N] [--json] -- COMMAND ...",
        description="Find the smallest change from another release that makes a failing command"
        " pass, and keep it as a patch. It downloads other releases, and runs lines of theirs.",
    )
    add = parser.add_argument
    add(
        "library",
        nargs="?",
        metavar="LIBRARY",
        help="import name (default: from what the command runs)",
    )
    add(
        "--from",
        dest="source",
        metavar="SOURCE",
        help="a version, a wheel or a folder (default: the index)",
    )
    add("--check", metavar="COMMAND", help="your own tests, which must pass with the patch")
    add_into(parser)
    add("--name", help="patch name (default: from the function that is fixed)")
    add("--max-minutes", type=positive, default=15, metavar="N", help="default: %(default)s")
    add("--json", action="store_true", help="print JSON")
    split = argv.index("--") if "--" in argv else len(argv)
    options, command = parser.parse_args(argv[:split]), argv[split + 1 :]
    if not command:
        parser.error("give the failing command after --, as in: autopatch fix -- python repro.py")
    try:
        check = None if options.check is None else shlex.split(options.check)
    except ValueError as error:
        parser.error(f"--check cannot be read: {error}")
    if check is not None and (not check or {"&&", "||", "|", ";"} & {*check}):
        parser.error("--check takes one command, which no shell reads; use sh -c '...' for more")
    catalogue = folders.catalogue(options.into, default="patches")
    name = options.name and folders.checked_name(options.name)
    if name and any(catalogue.glob(f"{options.library or '*'}/{name}")):
        raise UsageError(f"{catalogue} has a patch named {name} already")
    existing = next(path for path in (catalogue, *catalogue.absolute().parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise UsageError(f"cannot write to {catalogue}")
    request = Request(
        command,
        catalogue,
        options.library,
        options.source,
        check,
        name,
        options.max_minutes,
        cores(),
    )
    return request, options.json


def main(argv: list[str]) -> int:
    request, as_json = _parse(argv)
    if sys.flags.ignore_environment:
        raise UsageError("no diff can be tried under -I or -E")
    leave_the_working_directory_out()
    end_like_ctrl_c()
    spare_the_syntax_trees()
    is_new = not request.catalogue.exists()
    with terminal.findings(sys.stderr if as_json else sys.stdout) as (tell, say), stdout_reserved():
        result = Fixer(request, tell, say).run()
    if is_new and result.folder:
        folders.initialize(request.catalogue)
    if as_json:
        print_json(**dataclasses.asdict(result))
    elif result.folder:
        _print_fix(result)
    else:
        _print_failure(result)
    return int(not result.folder)


def _print_fix(result: Result) -> None:
    count = f"{result.lines} line{'s' * (result.lines != 1)}"
    print(f"{result.library} {result.release} has a fix: {first_few(result.functions)}, {count}\n")
    print(terminal.diff(result.diff or ""))
    print(f"Checked: {'; '.join(result.checked)}.\nNot checked: {'; '.join(result.not_checked)}.")
    print(f"It passes with it, and fails without it. Wrote {result.folder}/")
    report_written(Path(result.folder or ""), result.notes)


def _print_failure(result: Result) -> None:
    print(f"Nothing was written: {result.why_not}.")
    for library, tried in result.tried.items():
        functions = first_few(tried["functions"], most=12)
        print(f"Tried {library} {', '.join(tried['releases'])}: {functions}")
    if result.in_compiled_code:
        print("The fault seems to lie in compiled code, which no patch can reach.")
    elif result.in_compiled_code is not None:
        print("Nothing points to compiled code. A shorter script, LIBRARY or --from may help.")
