"""pixi's manifest, and the YAML locks of pixi and conda-lock."""

from __future__ import annotations

from pathlib import Path

from . import conda
from .document import Table, parse_toml
from .model import Dependency, Project, checked_name
from .requirement import add_keyed, has_source
from .text import read_text

_CONDA_TABLES = ("dependencies", "run-dependencies", "host-dependencies", "constraints")


def is_manifest(document: Table) -> bool:
    tables = map(document.values.get, ("workspace", "project"))
    return document.path.endswith("pixi.toml") or any(
        isinstance(table, dict) and "channels" in table for table in tables
    )


def read_manifest(project: Project, manifest: Table) -> None:
    """`pixi.toml`, or `[tool.pixi]`."""
    features = manifest.table("feature").children()
    for name, feature in [("", manifest), ("", manifest.table("package")), *features]:
        for platform, tables in [("", feature), *feature.table("target").children()]:
            _read_tables(project, manifest, tables, platform, group=name and f"pixi {name}")


def _shared_dependencies(manifest: Table) -> Table:
    """Those of the workspace, whose manifest may lie in a folder above a package's."""
    folders = () if "workspace" in manifest.values else Path(manifest.path).resolve().parents
    for path in (each / name for each in folders for name in ("pixi.toml", "pyproject.toml")):
        if path.is_file():
            root = parse_toml(str(path), read_text(str(path)))
            root = root if path.name == "pixi.toml" else root.table("tool").table("pixi")
            if "workspace" in root.values:
                return root.table("workspace").table("dependencies")
    return manifest.table("workspace").table("dependencies")


def _read_tables(
    project: Project, manifest: Table, tables: Table, platform: str, group: str
) -> None:
    for key in (*_CONDA_TABLES, "pypi-dependencies"):
        for name, value in tables.table(key).values.items():
            table = tables.table(key)
            inherits = isinstance(value, dict) and value.get("workspace") is True
            if inherits and name in (shared := _shared_dependencies(manifest)).values:
                table, value = shared, shared.values[name]
            place = table.place(name)
            # conda has names such as `_openmp_mutex`.
            known_as = checked_name(name.lstrip("_"), place)
            mention = Dependency(known_as, place, marker=platform, group=group)
            if key == "pypi-dependencies":
                add_keyed(project, mention, value, table, name)
            elif not isinstance(value, dict):
                project.dependencies.append(conda.constrained(mention, table.string(name)))
            elif has_source(fields := table.table(name)):
                package = conda.from_url(fields.string("url") or fields.string("path"), place)
                project.dependencies.append(package or mention)
            else:
                project.dependencies.append(conda.constrained(mention, fields.string("version")))


def is_yaml_lock(document: Table) -> bool:
    keys = document.values.keys()
    return keys >= {"environments", "packages"} or keys >= {"metadata", "package"}


def read_yaml_lock(project: Project, document: Table) -> None:
    project.is_lock = True
    for package in document.tables("packages" if "packages" in document.values else "package"):
        url = package.string("conda") or package.string("pypi") or package.string("url")
        if found := conda.from_url(url, document.path):
            project.dependencies.append(found)
            continue
        # A conda package that pixi builds from source is written as `name[hash] @ location`.
        name = package.string("name") or package.string("conda_source").partition("[")[0]
        name = checked_name(name.lstrip("_"), package.place("name"))
        is_release = url.endswith(".whl") or url.startswith(("http://", "https://"))
        version = package.string("version") if is_release else None
        project.dependencies.append(Dependency(name, document.path, version or None))
