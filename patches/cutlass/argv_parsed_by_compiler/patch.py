"""A program started with `-h` or `-d 0` prints the DSL's usage and exits when it first compiles.

To find its own `-diagnostic` flag, the compiler runs argparse over the program's command line, with
help and prefix matching on. It therefore claims `-h`, `--help`, `-d`, `-di` and the like.

The patch shows that parser only the flag spelled in full, with its value: `-diagnostic`,
`-diagnostic fail` or `-diagnostic=fail`. An abbreviation no longer turns diagnostics on. Neither
`sys.argv` nor argparse is changed.
"""

from __future__ import annotations

import sys

from autopatch import Patch

from ..overlay import Overlay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=4.2",
    distribution="nvidia-cutlass-dsl",
)

FLAG = "-diagnostic"


@patch.probe
def parses_whole_command_line(dsl: ModuleType) -> bool:
    return patch.finds(dsl, "BaseDSL.diagnostic", faulty="parse_known_args")


@patch.after("cutlass.base_dsl.dsl")
def show_only_the_flag(dsl: ModuleType) -> None:
    import argparse

    class DiagnosticParser(argparse.ArgumentParser):
        def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
            if args is None:
                args = list(diagnostic_arguments(sys.argv[1:]))
            return super().parse_known_args(args, namespace)

    patch.set(dsl, "argparse", Overlay(dsl.argparse, ArgumentParser=DiagnosticParser))


def diagnostic_arguments(command_line: list[str]) -> Iterator[str]:
    previous = None
    for word in map(str, command_line):
        if word == "--":
            return
        if word.partition("=")[0] == FLAG or (previous == FLAG and not word.startswith("-")):
            yield word
        previous = word
