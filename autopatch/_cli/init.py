"""`autopatch init`: make a folder that is both a catalogue and an installable project."""

from __future__ import annotations

import shlex
from pathlib import Path

from .._authoring import folders, project
from .._base.report import UsageError
from .parser import Parser


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch init", description="Make a folder for your team's patches.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="it may hold patches already")
    folder = parser.parse_args(argv).folder

    if renewed := project.renewed_files(folder):
        folders.add_files(folder, renewed)
        print(f"Renewed the build files of {folder}. Its patches and settings are as they were.")
        return 0
    for name in ("pyproject.toml", "hatch_build.py", "setup.py"):
        if (folder / name).exists():
            raise UsageError(
                f"{folder / name} exists already; the patches need a folder of their own"
            )
    folders.initialize(folder)
    path = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    print(f"Created {folder}. Commit it, and make it a dependency with one of:\n")
    for command in ("uv add", "poetry add --editable", "pip install --editable"):
        print(f"  {command} {path}")
    return 0
