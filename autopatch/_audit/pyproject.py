"""The dependencies in `pyproject.toml`: the standard tables, and those of Poetry, uv and PDM."""

from __future__ import annotations

import re

from .model import Dependency, PinError, Project, checked_name, normalize
from .requirement import add_location, add_requirement
from .requirements_file import RequirementsReader
from .toml import Table

# Poetry takes a bare version as a pin.
_POETRY_PIN = re.compile(r"\s*={0,3}\s*(v?\d[\w.!+-]*)\s*")
_DIRECT_SOURCES = {"git", "path", "url", "file", "workspace"}


def is_pyproject(document: Table) -> bool:
    return not {"project", "tool", "dependency-groups", "build-system"}.isdisjoint(document.values)


def read_pyproject(project: Project, document: Table) -> None:
    standard, tool = document.table("project"), document.table("tool")
    _add_list(project, standard, "dependencies")
    for groups in (
        standard.table("optional-dependencies"),
        document.table("dependency-groups"),
        tool.table("pdm").table("dev-dependencies"),
    ):
        for name in groups.values:
            _add_list(project, groups, name, group=groups.place(name))
    _read_poetry(project, tool.table("poetry"))
    _read_dynamic(project, document)
    _read_uv(project, tool.table("uv"))


def _add_list(project: Project, table: Table, key: str, group: str = "") -> None:
    place = table.place(key)
    for item in table.array(key):
        if isinstance(item, dict) and "include-group" in item:
            continue  # That group is read in its own right.
        if not isinstance(item, str):
            raise PinError(f"{place} should hold strings")
        if item.startswith("-e "):
            add_location(project, item[3:].strip(), place)
        else:
            add_requirement(project, item, place, group)


def _read_poetry(project: Project, poetry: Table) -> None:
    _add_poetry_table(project, poetry.table("dependencies"), group="")
    _add_poetry_table(project, poetry.table("dev-dependencies"), group="dev")
    groups = poetry.table("group")
    for name in groups.values:
        _add_poetry_table(project, groups.table(name).table("dependencies"), group=name)


def _add_poetry_table(project: Project, table: Table, group: str) -> None:
    for name, value in table.values.items():
        place = table.place(name)
        mention = Dependency(checked_name(name, place), place, group=group)
        if not isinstance(value, (dict, list)):
            project.dependencies.append(_with_poetry_version(mention, table.string(name)))
            continue
        # The items of an array hold in different environments, as if each had its own marker.
        for index, item in enumerate(table.tables(name)):
            alternative = mention._replace(marker=str(index) if isinstance(value, list) else "")
            if _DIRECT_SOURCES.isdisjoint(item.values):
                alternative = _with_poetry_version(alternative, item.string("version"))
            project.dependencies.append(alternative)


def _with_poetry_version(mention: Dependency, constraint: str) -> Dependency:
    if pin := _POETRY_PIN.fullmatch(constraint):
        return mention._replace(version=pin[1])
    return mention._replace(range="" if constraint == "*" else constraint)


def _read_dynamic(project: Project, document: Table) -> None:
    """Dependencies that the build back end supplies. setuptools can take them from files."""
    tool = document.table("tool")
    if "poetry" in tool.values:
        return
    if not {"project", "dependency-groups"} & document.values.keys():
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


def _read_uv(project: Project, uv: Table) -> None:
    _add_list(project, uv, "dev-dependencies", group="dev")

    overrides = Project()
    _add_list(overrides, uv, "override-dependencies")
    replaced = {override.name for override in overrides.dependencies}
    project.dependencies = [item for item in project.dependencies if item.name not in replaced]
    project.dependencies += overrides.dependencies
    _add_list(project, uv, "constraint-dependencies")

    sources = uv.table("sources")
    for name in sources.values:
        if any(not _DIRECT_SOURCES.isdisjoint(source.values) for source in sources.tables(name)):
            project.dependencies.append(Dependency(normalize(name), sources.place(name)))
