"""One requirement: a name with versions, or a URL or path."""

from __future__ import annotations

import re
from urllib.parse import unquote

from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from .._base.versions import normalize
from .document import Table
from .model import NAME, Dependency, PinError, Project, quoted

MAX_REQUIREMENT_LENGTH = 10_000
IS_A_VARIABLE = "its version is a variable, which is not expanded"

_NAMED_URL = re.compile(rf"({NAME})\s*(?:\[[^]]*\]\s*)?@")
# pip fills in `${NAME}`, and hatch `{matrix:name}`.
_NAMED_VARIABLE = re.compile(rf"({NAME})\s*(?:\[[^]]*\]\s*)?[<>=!~$][^;]*\{{[^}}]+\}}")
_ARCHIVE = r"\.(?:whl|zip|tgz|tar(?:\.\w+)?)"
# A path, a URL, a variable that may hold either, or the bare name of an archive.
_LOCATION = re.compile(
    rf"""\.|\$\{{|\{{\w+[:}}]|[^\s<>=!;"]*(?:[/\\]|{_ARCHIVE}(?:$|[\s;[]))|file:""", re.I
)
_EGG = re.compile(rf"[#&]egg=({NAME})")
_ARCHIVE_NAME = re.compile(rf"({NAME}?)-\d.*{_ARCHIVE}$", re.I)


def add_requirement(project: Project, text: str, place: str, group: str = "") -> None:
    text = text.strip()
    check_length(text, place)
    if _NAMED_URL.match(text) or _LOCATION.match(text):
        add_location(project, text, place, group)
    elif named := _NAMED_VARIABLE.match(text):
        # The audit must not depend on where it runs.
        project.dependencies.append(Dependency(normalize(named[1]), place, why=IS_A_VARIABLE))
    else:
        project.dependencies += _parse(text, place, group)


def add_list(project: Project, table: Table, key: str, group: str = "") -> None:
    place = table.place(key)
    for item in table.array(key):
        if isinstance(item, dict) and "include-group" in item:
            continue  # That group is read in its own right.
        if not isinstance(item, str):
            raise PinError(f"{place} should hold strings")
        if item.startswith("-e "):
            add_location(project, item[3:].strip(), place, group)
        else:
            add_requirement(project, item, place, group)


def add_location(project: Project, text: str, place: str, group: str = "") -> None:
    """A URL or a path. Only some forms say which distribution it is, and only a wheel's pins it."""
    check_length(text, place)
    named_url = _NAMED_URL.match(text)
    location = text[named_url.end() :].strip() if named_url else text
    last = _file_name(location)
    if named := named_url or _EGG.search(text) or _ARCHIVE_NAME.match(last):
        name = named[1]
    else:
        # A checkout is usually called after its distribution.
        name = last.partition("@")[0].removesuffix(".git")
        project.skip(place, text, "only a build would tell what it installs")
    marker = text.partition(";")[2].strip()
    version = wheel_version(location)
    project.dependencies.append(Dependency(normalize(name), place, version, None, marker, group))


def add_keyed(project: Project, mention: Dependency, value: object, table: Table, key: str) -> None:
    """`name = "==1.2"`, or a table with `version` or a source, as Pipenv and pixi have them."""
    if isinstance(value, dict):
        fields = table.table(key)
        if has_source(fields):
            project.dependencies.append(mention._replace(version=source_version(fields)))
            return
        specifier = fields.string("version")
        marker = fields.string("markers") or fields.string("env-markers")
        mention = mention._replace(marker=marker or mention.marker)
    else:
        specifier = table.string(key)
    specifier = specifier.strip().lstrip("*")
    operator = "==" if specifier[:1].isdigit() else ""
    for each in _parse(f"{mention.name}{operator}{specifier}", mention.place, mention.group):
        project.dependencies.append(each._replace(marker=each.marker or mention.marker))


def has_source(fields: Table) -> bool:
    return not {"git", "hg", "svn", "path", "url", "file", "workspace"}.isdisjoint(fields.values)


def source_version(fields: Table) -> str | None:
    return wheel_version(fields.string("url") or fields.string("path") or fields.string("file"))


def wheel_version(location: str) -> str | None:
    try:
        return str(parse_wheel_filename(_file_name(location))[1])
    except ValueError:
        return None


def _file_name(location: str) -> str:
    path = re.split(r"[#?;[]", location, maxsplit=1)[0].rstrip("/\\ ")
    return unquote(re.split(r"[/\\]", path.partition(".git@")[0])[-1])


def _parse(text: str, place: str, group: str) -> list[Dependency]:
    try:
        requirement = Requirement(text)
    except (ValueError, SyntaxError, RecursionError) as error:
        # Not only InvalidRequirement: packaging reads a marker's strings as Python literals.
        raise PinError(
            f"{place}: {quoted(text)} is not a requirement such as 'name==1.2'"
        ) from error
    name, marker = normalize(requirement.name), str(requirement.marker or "")
    versions = sorted(
        clause.version
        for clause in requirement.specifier
        if clause.operator in ("==", "===") and not clause.version.endswith(".*")
    )
    pins = [Dependency(name, place, version, None, marker, group) for version in versions]
    return pins or [Dependency(name, place, None, str(requirement.specifier), marker, group)]


def check_length(text: str, place: str) -> None:
    if len(text) > MAX_REQUIREMENT_LENGTH:
        raise PinError(f"{place}: longer than the limit of {MAX_REQUIREMENT_LENGTH} characters")
