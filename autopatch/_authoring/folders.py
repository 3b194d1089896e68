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
from .._base.distributions import normalize
from .._base.errors import UsageError
from .._catalogue import entries
from .._select.settings import TEAM_FILE
from .target import Target

DIFF_FILE = "fix.diff"
_MOST_NAME = 60


def catalogue(given: str | None) -> Path:
    """By default the project's own, where it has exactly one."""
    if given:
        return Path(given)
    markers = [*Path().glob(TEAM_FILE), *Path().glob(f"*/{TEAM_FILE}")]
    nearby = [marker.parent for marker in markers if not marker.parent.name.startswith(".")]
    in_force = [
        Path(each) for each in entries.sources()[1:] if "autopatch.d" not in Path(each).parts
    ]
    found = {folder.resolve(): folder for folder in nearby or in_force}
    if len(found) > 1:
        raise UsageError(f"choose with --into among {', '.join(map(str, found.values()))}")
    if not found:
        raise UsageError("name a folder with --into, or make one with `autopatch init patches`")
    return found.popitem()[1]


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
    """Anybody's words as a literal that holds just them."""
    text = "".join(each if each.isprintable() or each == "\n" else " " for each in text.strip())
    return '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + "\n" * ("\n" in text) + '"""'


def diff_patch(target: Target, story: str, kind: str, upstream: str | None = None) -> str:
    """The `patch.py` beside a diff."""
    fields = {"kind": kind, "affects": ">=0", "upstream": upstream}
    if normalize(target.distribution) != normalize(target.library):
        fields["distribution"] = target.distribution
    lines = "".join(f"    {name}={json.dumps(value)},\n" for name, value in fields.items() if value)
    return (
        f"{docstring(story)}\n\nfrom autopatch import Patch\n\n"
        "# The diff itself decides on each release: it applies, is there already, or conflicts.\n"
        f'patch = Patch(\n{lines})\npatch.diff("{DIFF_FILE}")\n'
    )


def create(folder: Path, files: dict[str, str]) -> None:
    if os.path.lexists(folder):
        raise UsageError(f"{folder} exists already")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent))
        try:
            for name, text in files.items():
                path = draft / "patch" / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode("utf-8", "surrogateescape"))
            (draft / "patch").rename(folder)
        finally:
            shutil.rmtree(draft)
    except OSError as error:
        raise UsageError(f"cannot create {folder}: {error.strerror}") from None


def advice(catalogue_folder: Path) -> str | None:
    """What is still to do before this environment uses the folder."""
    if disk.identity(str(catalogue_folder)) in map(disk.identity, entries.sources()):
        return None
    path = shlex.quote(str(catalogue_folder.resolve()))
    if (catalogue_folder / "pyproject.toml").exists():
        return f"It takes effect once that folder is installed: `uv sync`, or `pip install {path}`."
    return f"To use it: export AUTOPATCH_PATH={path}"
