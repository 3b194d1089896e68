"""`[tool.uv]`: the workspace, and the settings that change what a requirement means."""

from __future__ import annotations

import glob
import os
import re
from fnmatch import fnmatch

from .._base.versions import normalize
from .document import Table
from .model import Dependency, Project
from .requirement import add_list, add_requirement, has_source, source_version

# How projects took a package out before there was `exclude-dependencies`.
_NEVER = re.compile(r'sys_platform == "never"|python_version < "0(\.0)?"')


def settings_of(document: Table) -> Table:
    return document.table("tool").table("uv")


def members(root: Table) -> list[str]:
    """The `pyproject.toml` of each member of the workspace, other than the root's."""
    workspace = settings_of(root).table("workspace")
    folder = os.path.dirname(root.path) or "."
    excluded = [os.path.normpath(pattern) for pattern in workspace.strings("exclude")]
    found = {
        os.path.normpath(member)
        for pattern in workspace.strings("members")
        for member in glob.glob(pattern, root_dir=folder, recursive=True)
    }
    paths = (
        os.path.normpath(os.path.join(folder, member, "pyproject.toml"))
        for member in sorted(found - {"."})
        if not any(fnmatch(member, pattern) for pattern in excluded)
    )
    return [path for path in paths if os.path.isfile(path)]


def apply_settings(project: Project, document: Table, root: Table) -> None:
    """To the requirements of one member. Only the root's overrides and exclusions count."""
    uv = settings_of(root)
    own = document.table("project")
    overrides, scoped = Project(), Project()
    for index, item in enumerate(uv.array("override-dependencies")):
        key = f"override-dependencies[{index}]"
        if isinstance(item, str):
            add_requirement(overrides, item, uv.place("override-dependencies"))
            continue
        table = uv.child(key, item)
        if _is_about(table, own):
            add_list(scoped, table, "dependencies")
        elif document is root:
            # Another package's requirement, which holds beside the project's own.
            add_list(project, table, "dependencies", group=uv.place(key))
    overrides.drop({each.name for each in scoped.dependencies})
    overrides.absorb(scoped)
    project.drop({each.name for each in overrides.dependencies})
    never = {each.name for each in overrides.dependencies if _NEVER.fullmatch(each.marker)}
    project.absorb(overrides)
    add_list(project, uv, "constraint-dependencies")

    if uv.values.get("no-sources") is not True:
        _apply_sources(project, [uv.table("sources"), settings_of(document).table("sources")])
    excluded = _excluded(uv, own)
    project.drop(excluded | never)
    project.dropped += [Dependency(name, uv.place("exclude-dependencies")) for name in excluded]


def _excluded(uv: Table, own: Table) -> set[str]:
    names: list[str] = []
    for index, item in enumerate(uv.array("exclude-dependencies")):
        if isinstance(item, str):
            names.append(item)
        elif _is_about(table := uv.child(f"exclude-dependencies[{index}]", item), own):
            names += table.strings("dependencies")
    return set(map(normalize, names))


def _is_about(setting: Table, own: Table) -> bool:
    """Whether the table form of a setting speaks of this project's own requirements."""
    package = setting.table("package")
    name, version = normalize(package.string("name")), package.string("version")
    is_named = bool(name) and name == normalize(own.string("name"))
    return is_named and version in ("", own.string("version") or version)


def _apply_sources(project: Project, tables: list[Table]) -> None:
    """A later table wins. A source for a package that the project does not name has no effect."""
    named = {each.name for each in project.dependencies}
    chosen = {normalize(key): (table, key) for table in tables for key in table.values}
    for name in sorted(named & chosen.keys()):
        table, key = chosen[name]
        for source in filter(has_source, table.tables(key)):
            marker, group = (
                source.string("marker"),
                source.string("extra") or source.string("group"),
            )
            if not marker and not group:
                project.drop({name})
            version = source_version(source)
            project.dependencies.append(
                Dependency(name, table.place(key), version, None, marker, group)
            )
