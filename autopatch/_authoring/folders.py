"""Choosing a catalogue folder, and writing a patch into it whole or not at all."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from .._base import disk
from .._base.atomic import write_atomically
from .._base.modules import read_source
from .._base.report import UsageError, describe
from .._base.versions import normalize
from .._catalogue import entries
from .._catalogue.patch_files import REPRODUCER_FILES
from .._edit.source import UNPARSABLE, compile_quietly
from .._select.settings import TEAM_FILE
from . import project
from .target import Target

DIFF_FILE = "fix.diff"
_MOST_NAME = 60
_TESTS_REPRODUCER = '''\
"""The tests of this fix. They need pytest, and what they import."""

from pathlib import Path

from autopatch.reproducer import run_tests

TESTS = {tests!a}

if __name__ == "__main__":
    run_tests(Path(__file__).with_name("{folder}"), TESTS{warnings})
'''


def catalogue(given: str | None, default: str | None = None) -> Path:
    """By default the project's own, where it has exactly one, or else a new `default`."""
    if found := Path(given) if given else only_catalogue():
        return found
    if default and not os.path.lexists(default):
        return Path(default)
    raise UsageError("name a folder with --into, or make one with `autopatch init patches`")


def only_catalogue() -> Path | None:
    markers = [*Path().glob(TEAM_FILE), *Path().glob(f"*/{TEAM_FILE}")]
    nearby = [marker.parent for marker in markers if not marker.parent.name.startswith(".")]
    in_force = [
        Path(each) for each in entries.sources()[1:] if "autopatch.d" not in Path(each).parts
    ]
    found = {folder.resolve(): folder for folder in nearby or in_force}
    if len(found) > 1:
        raise UsageError(f"choose with --into among {', '.join(map(str, found.values()))}")
    return next(iter(found.values()), None)


def initialize(folder: Path) -> None:
    """Make the folder an installable project. Files that it has already are kept."""
    files = project.files_for(folder)
    try:
        add_files(folder, {name: files[name] for name in files if not (folder / name).exists()})
    except OSError as error:
        raise UsageError(f"cannot create {folder}: {error.strerror}") from None


def checked_name(name: str) -> str:
    if not name.replace("-", "_").isidentifier():
        raise UsageError(f"{name!r} is not a name of letters, digits and underscores")
    return name.replace("-", "_")


def name_from(text: str) -> str:
    name = "_".join(re.findall(r"[a-z0-9]+", text.lower()))
    if len(name) > _MOST_NAME:
        name = name[:_MOST_NAME].rpartition("_")[0] or name[:_MOST_NAME]
    return name if name[:1].isalpha() else f"fix_{name}".rstrip("_")


def docstring(text: str) -> str:
    """Anybody's words as a docstring, escaped so that they stay text."""
    text = "".join(each if each.isprintable() or each == "\n" else " " for each in text.strip())
    return '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + "\n" * ("\n" in text) + '"""'


def diff_patch(
    target: Target, diff: str, story: str, kind: str, upstream: str | None, order: int
) -> dict[str, str]:
    """The files of a patch that is one diff."""
    fields = {"kind": kind, "affects": ">=0", "upstream": upstream}
    if normalize(target.distribution) != normalize(target.library):
        fields["distribution"] = target.distribution
    lines = "".join(f"    {name}={json.dumps(value)},\n" for name, value in fields.items() if value)
    patch = (
        f"{docstring(story)}\n\nfrom autopatch import Patch\n\n"
        "# The diff itself decides on each release: it applies, is there already, or conflicts.\n"
        f'patch = Patch(\n{lines})\npatch.diff("{DIFF_FILE}", order={order})\n'
    )
    return {"patch.py": patch, DIFF_FILE: diff}


def reproducer_files(script: str | None) -> dict[str, str]:
    """A user's script or test file, as the files that `verify` runs."""
    if script is None:
        return {}
    try:
        text = read_source(script)[0]
        compile_quietly(text, script)
    except (OSError, *UNPARSABLE) as error:
        raise UsageError(f"cannot take {script} as a reproducer: {describe(error)}") from None
    name = os.path.basename(script)
    if re.match(r"test_|.*_test\.py$", name) and "__main__" not in text:
        return tests_reproducer({name: text}, [name])
    return {"reproduce.py": text}


def tests_reproducer(
    files: dict[str, str], tests: list[str], warnings: tuple[str, ...] = ()
) -> dict[str, str]:
    more = f", forbidden_warnings={list(warnings)!a}" if warnings else ""
    script = _TESTS_REPRODUCER.format(tests=tests, folder=REPRODUCER_FILES, warnings=more)
    return {"reproduce.py": script} | {f"{REPRODUCER_FILES}/{k}": v for k, v in files.items()}


def stored_patch(word: str, into: str | None) -> Path | None:
    """The folder of the team's patch that has this id, this folder or this diff."""
    path = Path(word)
    if os.path.lexists(path):
        folder = path if path.is_dir() else path.parent
        return folder.absolute() if (folder / "patch.py").is_file() else None
    library, _, name = word.partition(".")
    if not (library.isidentifier() and name.isidentifier()) or name in ("diff", "patch"):
        return None
    folder = catalogue(into) / library / name
    if not (folder / "patch.py").is_file():
        raise UsageError(f"there is no file {word}, and no patch in {folder}")
    return folder


def add_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, text.encode("utf-8", "surrogateescape"))


def create(folder: Path, files: dict[str, str]) -> None:
    if os.path.lexists(folder):
        raise UsageError(f"{folder} exists already")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
        try:
            add_files(draft / "patch", files)
            (draft / "patch").rename(folder)
        finally:
            shutil.rmtree(draft)
    except OSError as error:
        raise UsageError(f"cannot create {folder}: {error.strerror}") from None


def advice(catalogue_folder: Path) -> str | None:
    """What is still to do before this environment uses the folder."""
    if disk.identity(str(catalogue_folder)) in map(disk.identity, entries.sources()):
        return None
    path = shlex.quote(
        str(catalogue_folder) if catalogue_folder.is_absolute() else f"./{catalogue_folder}"
    )
    if any(project.is_installed_as(catalogue_folder, each) for each in entries.sources()):
        return f"It takes effect after `uv sync`, or `pip install {path}`."
    if (catalogue_folder / "pyproject.toml").exists():
        return f"To put the folder in force, run `uv add {path}` or `pip install -e {path}`, once."
    return f"To use it: export AUTOPATCH_PATH={shlex.quote(str(catalogue_folder.resolve()))}"
