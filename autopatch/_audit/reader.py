"""Telling the formats apart. Content decides, since files get renamed and come through pipes."""

from __future__ import annotations

import os
import re

from .._edit.source import UNPARSABLE, parse
from . import conda, installers, listing, pipenv, pixi, script, setup_cfg, shell
from .document import Table, parse_json, parse_toml, parse_yaml
from .lock_file import is_lock, read_lock
from .model import PinError, Project, Text
from .pyproject import is_pyproject, read_hatch, read_pyproject
from .requirements_file import RequirementsReader
from .text import read_text

# The first line that is no comment tells the language.
_FIRST_LINE = re.compile(r"^[ \t]*([^#\s].*)", re.M)
_JSON = re.compile(r"""\{\s*["}]|\[\s*[{\]]""")
_TOML = re.compile(
    r"""\[|["']?[\w.-]+["']?\s*=\s*["'[{]|(?:version|revision)\s*=\s*\d+\s*(?:#|$)"""
)
_YAML = re.compile(r"""---|%YAML|["']?[\w-]+["']?\s*:(?:\s|$)""")
# These names are TOML even when damaged. `requirements.lock` is not.
_TOML_NAMES = (".toml", "uv.lock", "poetry.lock", "pdm.lock", "pipfile")


class _UnknownFormat(PinError):
    def __init__(self, path: str, detail: str) -> None:
        super().__init__(f"{path} is in no format that check knows ({detail}); --help lists them")


def read_project(path: str, is_guess: bool = False) -> Project:
    """What was read before an error is kept.

    `is_guess`: only its name suggested the file, so it may be empty or of another kind.
    """
    project = Project()
    try:
        text = read_text(path)
        if text.strip():
            _read(project, path, text)
        elif not is_guess:
            raise PinError(f"{path} is empty, so nothing was checked")
    except PinError as error:
        is_harmless = is_guess and isinstance(error, _UnknownFormat)
        (project.skipped if is_harmless else project.errors).append(str(error))
        project.is_lock = False
    return project


def _read(project: Project, path: str, text: str) -> None:
    name = os.path.basename(path).lower()
    first = _FIRST_LINE.search(text)
    line, start = (first[1], first.start(1)) if first else ("", 0)
    if name.endswith(_TOML_NAMES):
        _read_toml(project, path, text)
    elif script.is_script(text):
        script.read_script(project, path, text)
    elif installers.is_setup_py(path, text) and not _JSON.match(text, start):
        _read_setup_py(project, path, text)
    elif name.endswith(".py"):
        project.partly_read.append(Text(path, text))
        raise PinError(f"{path} has no `# /// script` block, and Python code is not run")
    elif _JSON.match(text, start):
        _read_json(project, parse_json(path, text[start:]))
    elif shell.is_dockerfile(path, text):
        shell.read_dockerfile(project, path, text)
    elif listing.is_report(text):
        listing.read_report(project, path, text)
    elif listing.is_table(text):
        listing.read_table(project, path, text)
    elif setup_cfg.is_setup_cfg(path, text):
        project.partly_read.append(Text(path, text))
        setup_cfg.read_setup_cfg(project, path, text)
    elif name == "tox.ini" or installers.is_tox(text):
        project.partly_read.append(Text(path, text))
        installers.read_tox(project, path, text)
    elif _TOML.match(line):
        _read_toml(project, path, text)
    elif name.endswith((".yml", ".yaml")) or _YAML.match(line):
        _read_yaml(project, path, text)
    elif conda.is_spec_list(text):
        project.partly_read.append(Text(path, text))
        conda.read_spec_list(project, path, text)
    else:
        _read_requirements(project, path, text)


def _read_setup_py(project: Project, path: str, text: str) -> None:
    project.partly_read.append(Text(path, text))
    try:
        installers.read_setup_py(project, path, parse(text))
    except UNPARSABLE as error:
        raise PinError(f"{path} is not valid Python: {error}") from error


def _read_toml(project: Project, path: str, text: str) -> None:
    try:
        document = parse_toml(path, text)
    except PinError as error:
        if path.lower().endswith(_TOML_NAMES):
            raise
        project.partly_read.append(Text(path, text))
        raise _UnknownFormat(path, str(error).replace(f"{path} is not valid", "as")) from error
    if is_lock(document):
        read_lock(project, document)
        return
    project.partly_read.append(Text(path, text))
    if pixi.is_manifest(document):
        pixi.read_manifest(project, document)
    elif is_pyproject(document):
        read_pyproject(project, document)
    elif pipenv.is_pipfile(document):
        pipenv.read_pipfile(project, document)
    elif "envs" in document.values or path.endswith("hatch.toml"):
        read_hatch(project, document)
    else:
        raise _UnknownFormat(path, "TOML of another kind")


def _read_json(project: Project, document: Table) -> None:
    if pipenv.is_pipfile_lock(document):
        pipenv.read_pipfile(project, document)
    elif installers.is_notebook(document):
        installers.read_notebook(project, document)
    elif listing.is_json_list(document):
        listing.read_json_list(project, document)
    elif isinstance(document.values.get("dependencies"), list):  # `conda env export --json`
        conda.read_environment(project, document)
    else:
        raise _UnknownFormat(document.path, "JSON of another kind")


def _read_yaml(project: Project, path: str, text: str) -> None:
    try:
        document = parse_yaml(path, text)
    except PinError as error:
        if path.lower().endswith((".yml", ".yaml", "pixi.lock")):
            raise
        raise _UnknownFormat(path, str(error).replace(f"{path} is not valid", "as")) from error
    if pixi.is_yaml_lock(document):
        pixi.read_yaml_lock(project, document)
        return
    project.partly_read.append(Text(path, text))
    if "dependencies" not in document.values:
        raise _UnknownFormat(path, "YAML of another kind")
    conda.read_environment(project, document)


def _read_requirements(project: Project, path: str, text: str) -> None:
    RequirementsReader(project).read(path, text)
    has_versions = any(each.version or each.range for each in project.dependencies)
    has_bad_line = any(
        each.path == path and not each.text.startswith("#") for each in project.partly_read
    )
    is_named_so = re.search("requirements|constraints", path, re.I)
    if has_bad_line and not has_versions and not is_named_so:
        # A word on a line of its own proves no requirements file.
        project.dependencies.clear()
        project.skipped.clear()
        project.partly_read = [Text(path, text)]
        detail, project.errors = project.errors[0], []
        raise _UnknownFormat(path, detail)
    if not (project.dependencies or project.skipped or project.errors):
        # A failed export leaves such a file, which must not look like a clean one.
        project.skipped.append(f"{path}: it names no package")
