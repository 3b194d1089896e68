"""The commands' parser, which also serves the shell's completion, and the options they share."""

from __future__ import annotations

import argparse
import math
import os
from typing import Any

from .._base import usage
from .._patch.declaration import KINDS


class Parser(usage.Parser):
    def parse_args(self, *args: Any, **kwargs: Any) -> Any:
        self._complete()
        return super().parse_args(*args, **kwargs)

    def parse_intermixed_args(self, *args: Any, **kwargs: Any) -> Any:
        self._complete()
        return super().parse_intermixed_args(*args, **kwargs)

    def _complete(self) -> None:
        if "_ARGCOMPLETE" in os.environ:
            import argcomplete

            argcomplete.autocomplete(self)  # It exits.


def completes_ids(argument: argparse.Action) -> None:
    def names(**_: object) -> list[str]:
        from .._catalogue import entries

        return [*entries.libraries(), *(entry.id for entry in entries.all_entries())]

    vars(argument)["completer"] = names


def add_into(parser: Parser) -> None:
    parser.add_argument(
        "--into", metavar="DIR", help="the catalogue folder (default: the project's only one)"
    )


def add_patch_options(parser: Parser) -> None:
    """The options of the commands that store a diff."""
    add_into(parser)
    add = parser.add_argument
    add("--kind", choices=KINDS, default="wrong-result", help="default: %(default)s")
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="PATH",
        help="leave this file of the diff out",
    )
    add("--reproducer", metavar="FILE", help="a script or test file that fails without the patch")
    add("--upstream", metavar="URL", help="link to the fix (default: from the commit's hash)")


def positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass  # Refused below.
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def add_jobs(parser: Parser, most: int) -> None:
    parser.add_argument(
        "--jobs",
        "-j",
        type=lambda text: math.ceil(positive(text)),
        default=max(2, min(cores(), most)),
        metavar="N",
        help="processes at once (default: %(default)s)",
    )
