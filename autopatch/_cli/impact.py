"""`autopatch impact`: run a command, and say which bugs it met."""

from __future__ import annotations

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from .._base.atomic import write_atomically
from .._base.disk import decode
from .._base.report import UsageError
from .._impact import IMPACT, OBSERVE
from .._impact import report as impact
from .._select.settings import is_on
from . import terminal
from .common import SCHEMA, stdout_reserved
from .parser import Parser

_MAX_REPORT_BYTES = 64 << 20


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="autopatch impact",
        usage="%(prog)s [--observe] [--output FILE] (-- COMMAND ... | --merge FILE ...)",
        description="Run a command, and then say on stderr which bugs it met.",
    )
    parser.add_argument(
        "--observe", action="store_true", help="fix nothing; count opt-in patches too"
    )
    parser.add_argument("--output", metavar="FILE", help="also write the report as JSON")
    parser.add_argument(
        "--merge", nargs="+", metavar="FILE", help="join the reports of several runs"
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="COMMAND")
    options = parser.parse_args(argv)
    command = options.command[options.command[:1] == ["--"] :]
    if bool(command) == bool(options.merge):
        parser.error("give a command after --, or reports after --merge")
    # Before the run, which may take days.
    if options.output and (
        os.path.isdir(options.output) or not os.access(Path(options.output).parent, os.W_OK)
    ):
        raise UsageError(f"cannot write {options.output}")

    status, report = (0, _merge(options.merge)) if options.merge else _run(command, options.observe)
    print(f"\nautopatch impact. Processes counted: {report['processes']}", file=sys.stderr)
    for level, line in impact.describe(report["patches"], report["observe"]):
        print(f"{terminal.label(level, 13, sys.stderr)}{line}", file=sys.stderr)
    print(
        impact.remarks(report["observe"]) if report["patches"] else "No patch is selected here.",
        file=sys.stderr,
    )
    if options.output:
        try:
            write_atomically(
                options.output, json.dumps({"schema": SCHEMA, **report}, indent=2).encode()
            )
        except OSError as error:
            raise UsageError(f"cannot write {options.output}: {error.strerror}") from None
    return status


def _run(command: list[str], observe: bool) -> tuple[int, dict[str, Any]]:
    if is_on("AUTOPATCH_DISABLE"):
        raise UsageError("AUTOPATCH_DISABLE turns the counting off too; --observe fixes nothing")
    with tempfile.TemporaryDirectory(prefix="autopatch-", ignore_cleanup_errors=True) as folder:
        os.environ[OBSERVE] = str(int(observe))
        try:
            # A launcher may have handed us descriptors that are meant for the command.
            process = subprocess.Popen(command, env=os.environ | {IMPACT: folder}, close_fds=False)
        except OSError as error:
            raise UsageError(f"cannot run {command[0]}: {error.strerror}") from None

        def pass_on(number: int, frame: object) -> None:
            if number != signal.SIGINT or not _is_in_the_foreground():  # or it has Ctrl-C already
                process.send_signal(number)

        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), pass_on)
        status = process.wait()
        with stdout_reserved():
            rows, processes = impact.collect(Path(folder))
    report = {"observe": observe, "processes": processes, "patches": rows}
    return (128 - status if status < 0 else status), report


def _is_in_the_foreground() -> bool:
    try:
        with open("/dev/tty", "rb") as tty:
            return os.tcgetpgrp(tty.fileno()) == os.getpgrp()
    except OSError:
        return False


def _merge(names: list[str]) -> dict[str, Any]:
    total: dict[str, Any] = {"observe": True, "processes": 0, "patches": []}
    for name in names:
        try:
            with open(name, "rb") as file:
                report = json.loads(decode(file.read(_MAX_REPORT_BYTES)))
            total["patches"] = impact.merge([total["patches"], report["patches"]])
            total["processes"] += report["processes"]
            total["observe"] &= report["observe"]
            impact.describe(total["patches"], True)
        except OSError as error:
            raise UsageError(f"cannot read {name}: {error.strerror}") from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise UsageError(f"{name} is not a report of `autopatch impact --output`") from None
    return total
