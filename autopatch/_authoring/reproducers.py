"""Keeping a failing command as a patch's reproducer, with the user's files that it needs."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from .._catalogue.patch_files import REPRODUCER_FILES
from .search.oracle import Oracle

_MOST_BYTES = 1 << 20  # of one file
_RUNNERS = ("uv", "poetry", "pdm", "pixi", "hatch", "pipenv")
_PYTEST_SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_SCRIPT = '''\
"""The command that failed, run on a copy of the files beside this one."""

from pathlib import Path

from autopatch.reproducer import run_command

COMMAND = {command!a}

if __name__ == "__main__":
    run_command(Path(__file__).with_name("{folder}"), COMMAND, fails_with={status})
'''


def files_for(oracle: Oracle) -> tuple[dict[str, str], list[str]]:
    """The files to store, and the names of those that the command uses and that are left out."""
    command, here, trace = _plain(oracle.command), Path.cwd(), oracle.trace
    named = {Path(os.path.abspath(word.partition("::")[0])) for word in command if word}
    named = {path for path in named if os.path.isfile(path) and _is_the_users(path)}
    code = {Path(path) for path in trace.user_lines if os.path.isfile(path)}
    data = {Path(path) for path in trace.reads - trace.writes if path.startswith(f"{here}{os.sep}")}
    data |= {here / name for name in _PYTEST_SETTINGS if re.search(r"py\.?test", " ".join(command))}
    data = {e for e in data if e.is_file() and e.suffix != ".pyc" and _is_the_users(e)}
    data = {e for e in data if not any(part[0] == "." for part in e.relative_to(here).parts[:-1])}
    code |= {
        e
        for path in code
        for e in (f / "__init__.py" for f in path.parents)
        if e.is_relative_to(here) and e.is_file()
    }
    # What git ignores, or is hidden, may be a secret, and the patch is going to be committed.
    private = _ignored(code | data) | {path for path in data if path.name[0] == "."}
    wanted = named | ((code | data) - private)
    kept = {path for path in wanted if path.stat().st_size <= _MOST_BYTES}
    texts = {path: path.read_bytes().decode("utf-8", "surrogateescape") for path in sorted(kept)}
    left_out = sorted(os.path.relpath(path) for path in (named | code | data) - kept)
    is_one_script = len(texts) == 1 and len(command) == 2 and command[0] == "python" and named
    if is_one_script and oracle.failure.status == 1:
        return {"reproduce.py": texts.popitem()[1]}, left_out

    def inside(path: Path) -> str:
        return (path.relative_to(here) if path.is_relative_to(here) else Path(path.name)).as_posix()

    for index, word in enumerate(command):
        path, separator, test = word.partition("::")
        if word and Path(os.path.abspath(path)) in named:
            command[index] = (
                "./" * (not index) + inside(Path(os.path.abspath(path))) + separator + test
            )
    script = _SCRIPT.format(command=command, folder=REPRODUCER_FILES, status=oracle.failure.status)
    files = {f"{REPRODUCER_FILES}/{inside(path)}": text for path, text in texts.items()}
    return {"reproduce.py": script} | files, left_out


def _plain(command: list[str]) -> list[str]:
    """Without this machine's paths, and without a launcher that needs the project around it."""
    if Path(command[0]).stem in _RUNNERS and command[1:2] == ["run"]:
        starts = [
            n
            for n, word in enumerate(command[2:], 2)
            if word[:1] != "-" and (shutil.which(word) or word.endswith(".py"))
        ]
        command = command[starts[0] :] if starts else command
        command = ["python"] * command[0].endswith(".py") + command
    program = Path(command[0])
    if re.fullmatch(r"python[\d.t]*(\.exe)?", program.name):
        return ["python", *command[1:]]
    return [command[0] if _is_the_users(program.absolute()) else program.name, *command[1:]]


def _is_the_users(path: Path) -> bool:
    return not (
        {"site-packages", "dist-packages"} & {*path.parts}
        or (path.parent.name in ("bin", "Scripts") and not path.suffix)
    )


def _ignored(paths: set[Path]) -> set[Path]:
    inside = [os.fsencode(path) for path in paths if path.is_relative_to(Path.cwd())]
    if not (inside and shutil.which("git")):
        return set()
    command = ["git", "check-ignore", "-z", "--stdin"]
    done = subprocess.run(command, input=b"\0".join(inside), capture_output=True, check=False)
    return {Path(os.fsdecode(name)) for name in done.stdout.split(b"\0") if name}
