"""`pyproject.toml`: the standard tables, those of each tool, and a uv workspace."""

from __future__ import annotations

import os
from pathlib import Path

from . import uv
from .document import Table, parse_toml
from .model import PinError, Project, Text
from .pixi import read_manifest
from .poetry import read_poetry
from .requirement import add_list
from .requirements_file import RequirementsReader
from .text import read_text


def is_pyproject(document: Table) -> bool:
    return not {"project", "tool", "dependency-groups", "build-system"}.isdisjoint(document.values)


def read_pyproject(project: Project, document: Table) -> None:
    _read_member(project, document, _workspace_root(document))
    for path in uv.members(document):
        member = Project()
        try:
            text = read_text(path)
            member.partly_read.append(Text(path, text))
            _read_member(member, parse_toml(path, text), document)
        except PinError as error:
            member.errors.append(str(error))
        project.absorb(member)


def read_hatch(project: Project, hatch: Table) -> None:
    """`[tool.hatch]`, or all of a `hatch.toml`."""
    for name, environment in hatch.table("envs").children():
        for key in ("dependencies", "extra-dependencies"):
            add_list(project, environment, key, group=f"hatch {name}")


def _read_member(project: Project, document: Table, root: Table) -> None:
    standard, tool = document.table("project"), document.table("tool")
    add_list(project, standard, "dependencies")
    for groups in (
        standard.table("optional-dependencies"),
        document.table("dependency-groups"),
        tool.table("pdm").table("dev-dependencies"),
    ):
        for name in groups.values:
            add_list(project, groups, name, group=groups.place(name))
    add_list(project, tool.table("uv"), "dev-dependencies", group="dev")
    _read_dynamic(project, document)
    uv.apply_settings(project, document, root)
    read_poetry(project, tool.table("poetry"))
    read_hatch(project, tool.table("hatch"))
    read_manifest(project, tool.table("pixi"))


def _workspace_root(document: Table) -> Table:
    """The nearest project above, if this one is a member of its workspace, as uv looks for it."""
    own = Path(os.path.abspath(document.path))
    if own.name != "pyproject.toml" or "workspace" in uv.settings_of(document).values:
        return document
    above = (folder / own.name for folder in own.parents[1:])
    path = next((os.path.relpath(each) for each in above if os.path.isfile(each)), None)
    if path is None:
        return document
    try:
        root = parse_toml(path, read_text(path))
        return root if str(own) in map(os.path.abspath, uv.members(root)) else document
    except PinError:
        return document  # Nothing says that the broken file above concerns this one.


def _read_dynamic(project: Project, document: Table) -> None:
    """Dependencies that the build back end supplies. setuptools can take them from files."""
    tool = document.table("tool")
    if "poetry" in tool.values:
        return
    has_own = "pixi" in tool.values or "workspace" in tool.table("uv").values
    if not has_own and not {"project", "dependency-groups"} & document.values.keys():
        project.skip(document.path, "dependencies", "there is no [project] table")
    dynamic = document.table("project").strings("dynamic")
    setuptools = tool.table("setuptools").table("dynamic")
    for field in ("dependencies", "optional-dependencies"):
        if field in dynamic and field not in setuptools.values:
            project.skip(document.path, field, "dynamic: only a build would tell")
    _add_files(project, setuptools.table("dependencies"), group="")
    extras = setuptools.table("optional-dependencies")
    for name in extras.values:
        _add_files(project, extras.table(name), group=extras.place(name))


def _add_files(project: Project, table: Table, group: str) -> None:
    one = isinstance(table.values.get("file"), str)
    reader = RequirementsReader(project, group)
    for file in [table.string("file")] if one else table.strings("file"):
        reader.include(file, table.path, table.place("file"))
