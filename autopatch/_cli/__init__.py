"""The command line. Each command is a module of this package, imported only when it runs."""

from __future__ import annotations

import os
import sys

from .._base.report import UsageError

COMMANDS = {
    "status": "is the hook active, and what is each patch's state here",
    "verify": "prove each patch on this machine: run its reproducer off, then on",
    "list": "the patches in the catalogue, by library or by a word",
    "explain": "one patch: the bug, its releases, what it touches",
    "check": "the known bugs of the versions that a project, a file or an environment has",
    "lock": "write the set of patches for this environment, or compare with it",
    "impact": "run a command, and say which bugs it met",
    "init": "make a folder for your team's patches",
    "fix": "find the fix of a failing command in another release, and keep it as a patch",
    "add": "keep a diff of a library as a patch",
    "edit": "edit a copy of a module, and keep the difference as a patch",
    "new": "start a patch in Python, with a reproducer",
    "backport": "prove upstream's later fixes on the installed release, and keep them",
    "upgrade": "what becomes of your patches on another release; refresh and delete them",
    "remove": "delete a patch of your folder",
    "completion": "the code for your shell's completion",
    "embed-cubin": "embed a cubin or PTX image in an object file",
    "pack": "build a module pack from a library's fatbins and ZLUDA's cache",
}

_ABOUT_THIS_ENVIRONMENT = (
    "status",
    "verify",
    "explain",
    "lock",
    "add",
    "edit",
    "fix",
    "backport",
    "upgrade",
    "impact",
)


def main(argv: list[str] | None = None) -> int:
    command, *arguments = (sys.argv[1:] if argv is None else argv) or [""]
    if "_ARGCOMPLETE" in os.environ:
        command, arguments = _command_to_complete(), []
    for stream in (sys.stdout, sys.stderr):
        # Paths and third-party docstrings can hold characters that the locale lacks.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(command, arguments)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except UsageError as error:
        name = f"autopatch {command}" if command in COMMANDS else "autopatch"
        message, *details = error.args
        print(f"{name}: {' '.join(message.splitlines())}", *details, sep="\n", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader left, as `head` does. Python would flush stdout again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _dispatch(command: str, arguments: list[str]) -> int:
    if command in ("-h", "--help", "help"):
        print("usage: autopatch COMMAND [--help] ...\n")
        for name, summary in COMMANDS.items():
            print(f"  {name:<13}{summary}")
        return 0
    if command == "--version":
        from importlib_metadata import version

        print("autopatch", version("autopatch"))
        return 0
    if command not in COMMANDS:
        problem = f"unknown command {command!r}" if command else "a command is needed"
        raise UsageError(f"{problem}; choose from {', '.join(COMMANDS)}")
    if command not in ("embed-cubin", "pack"):
        from .._select.settings import Settings

        Settings.is_mending = True
    try:
        module = __import__(f"{__name__}.{command.replace('-', '_')}", fromlist=["main"])
    except ModuleNotFoundError as error:
        raise UsageError(f"{error.name} is not installed; reinstall autopatch") from error
    status: int = module.main(arguments)
    if command in _ABOUT_THIS_ENVIRONMENT:
        from .._inspect.surroundings import other_environment

        if warning := other_environment():
            print(f"Warning: {warning}", file=sys.stderr)
    return status


def _command_to_complete() -> str:
    """Its own parser completes the rest. While the command itself is being typed, this exits."""
    line = os.environ.get("COMP_LINE", "")[: int(os.environ.get("COMP_POINT", 0))]
    words = f"{line}x".split()
    place = int(os.environ["_ARGCOMPLETE"])
    if len(words) > place + 1:
        os.environ["_ARGCOMPLETE"] = str(place + 1)
        return words[place]
    from .parser import Parser

    parser = Parser(prog="autopatch")
    parser.add_argument("command", choices=COMMANDS)
    return str(parser.parse_args().command)
