"""One requirement: a name with versions, or a URL or path."""

from __future__ import annotations

import re

from packaging.requirements import Requirement

from .model import NAME, Dependency, PinError, Project, normalize, quoted

MAX_REQUIREMENT_LENGTH = 10_000

_NAMED_URL = re.compile(rf"({NAME})\s*(?:\[[^]]*\]\s*)?@")
_NAMED_VARIABLE = re.compile(rf"({NAME})\s*(?:\[[^]]*\]\s*)?[<>=!~][^;]*\$\{{\w+\}}")
_ARCHIVE = r"\.(?:whl|zip|tgz|tar(?:\.\w+)?)"
# A path, a URL, a variable that may hold either, or the bare name of an archive.
_LOCATION = re.compile(rf"""\.|\$\{{|[^\s<>=!;"]*(?:[/\\]|{_ARCHIVE}(?:$|[\s;[]))|file:""", re.I)
_EGG = re.compile(rf"[#&]egg=({NAME})")
_ARCHIVE_NAME = re.compile(rf"({NAME}?)-\d.*{_ARCHIVE}$", re.I)


def add_requirement(project: Project, text: str, place: str, group: str = "") -> None:
    text = text.strip()
    check_length(text, place)
    # pip fills in `${NAME}`. The audit must not depend on where it runs, so that is no pin.
    if named := _NAMED_URL.match(text) or _NAMED_VARIABLE.match(text):
        project.dependencies.append(Dependency(normalize(named[1]), place))
    elif _LOCATION.match(text):
        add_location(project, text, place)
    else:
        project.dependencies += _parse(text, place, group)


def add_location(project: Project, text: str, place: str) -> None:
    """A URL or a path. It pins no release, and only some forms say which distribution it is."""
    check_length(text, place)
    path = re.split(r"[#?;[]", text, maxsplit=1)[0].rstrip("/\\ ")
    last = re.split(r"[/\\]", path.partition(".git@")[0])[-1]
    if named := _EGG.search(text) or _NAMED_URL.match(text) or _ARCHIVE_NAME.match(last):
        name = named[1]
    else:
        # A checkout is usually called after its distribution.
        name = last.partition("@")[0].removesuffix(".git")
        project.skip(place, text, "only a build would tell what it installs")
    project.dependencies.append(Dependency(normalize(name), place))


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
