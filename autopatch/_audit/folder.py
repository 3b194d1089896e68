"""The dependency files of a project's folder, read as one project."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from .model import PinError, Project, Text
from .reader import read_project
from .script import is_script
from .text import read_text

_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pixi.lock", "pipfile.lock", "pylock*.toml")
_MANIFESTS = ("pyproject.toml", "pixi.toml", "pipfile", "setup.cfg")
_LISTS = (
    *("*requirements*.txt", "*requirements*.in", "requirements*.lock", "constraints*.txt"),
    *("environment*.y*ml", "env.y*ml", "conda*.y*ml", "hatch.toml"),
)
# Files that install packages by means that only running them would tell.
_SEARCHED = ("noxfile.py", "tox.toml", "uv.toml", "*.def")
# Their main job is another, so one that cannot be read is no error.
_INSTALLERS = ("setup.py", "tox.ini", "*dockerfile*", "containerfile", "*.ipynb")


def read_folder(folder: str) -> Project:
    project = Project()
    try:
        paths = _files_in(folder)
        nested = _files_in(os.path.join(folder, "requirements"))
    except OSError as error:
        project.errors.append(f"cannot read {error.filename}: {error.strerror}")
        return project
    locks, manifests = _named(paths, _LOCKS), _named(paths, _MANIFESTS)
    others = [*_named(paths, _LISTS), *_named(nested, ("*.txt", "*.in"))]
    searched = _named(paths, _SEARCHED)
    for path in dict.fromkeys([*searched, *_named(paths, ("*.py",))]):
        try:
            text = read_text(path)
        except PinError as error:
            project.skipped.append(str(error))
            continue
        if is_script(text):
            others.append(path)
        elif path in searched:
            project.partly_read.append(Text(path, text))

    installers = [each for each in _named(paths, _INSTALLERS) if each not in others]
    for path in [*locks, *manifests, *others, *installers]:
        part = read_project(path, is_guess=path in others or path in installers)
        if path in installers:
            part.skipped, part.errors = part.skipped + part.errors, []
        part.dependencies = [each._replace(origin=path) for each in part.dependencies]
        project.absorb(part)
    project.is_lock = bool(locks) and not others and not project.errors
    if not (locks or manifests or project.dependencies or project.errors):
        where = "the current folder" if folder == "." else folder
        project.errors.append(
            f"{where} has no file that lists dependencies; name one, or use --python"
        )
    return project


def _files_in(folder: str) -> list[str]:
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    paths = (os.path.normpath(os.path.join(folder, name)) for name in names)
    return list(filter(os.path.isfile, paths))


def _named(paths: list[str], patterns: tuple[str, ...]) -> list[str]:
    return [
        path
        for path in paths
        if any(fnmatchcase(os.path.basename(path).lower(), pattern) for pattern in patterns)
    ]
