"""Telling the formats apart. Content decides, since files get renamed and come through pipes."""

from __future__ import annotations

import os
import re

from .lock_file import is_lock, read_lock
from .model import PinError, Project
from .pyproject import is_pyproject, read_pyproject
from .requirements_file import RequirementsReader
from .text import read_text
from .toml import parse_toml

_FIRST_LINE = re.compile(r"^[ \t]*([^#\s].*)", re.M)
_TOML_LINE = re.compile(r"""\[|["']?[\w.-]+["']?\s*=\s*["'[{]|(?:version|revision)\s*=\s*\d""")


def read_project(path: str) -> Project:
    text = read_text(path)
    project = Project()
    if not _is_toml(path, text):
        RequirementsReader(project).read(path, text)
        if not project.dependencies and not project.skipped:
            # A failed export leaves such a file, which must not look like a clean one.
            project.skipped.append(f"{path}: it names no package")
        return project
    document = parse_toml(path, text)
    if is_lock(document):
        read_lock(project, document)
    elif is_pyproject(document):
        read_pyproject(project, document)
    else:
        raise PinError(
            f"{path} is not a requirements file, uv.lock, poetry.lock, pylock.toml"
            " or pyproject.toml"
        )
    return project


def _is_toml(path: str, text: str) -> bool:
    # These names are TOML even when damaged or empty. `requirements.lock` is not.
    if os.path.basename(path).lower().endswith((".toml", "uv.lock", "poetry.lock")):
        return True
    first = _FIRST_LINE.search(text)
    return bool(first and _TOML_LINE.match(first[1]))
