"""`autopatch completion`: the code with which a shell completes commands, options and ids."""

from __future__ import annotations

import argcomplete

from .parser import Parser


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="autopatch completion",
        description='Print code for a start-up file: eval "$(autopatch completion bash)"',
    )
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))
    print(argcomplete.shellcode(["autopatch"], shell=parser.parse_args(argv).shell))
    return 0
