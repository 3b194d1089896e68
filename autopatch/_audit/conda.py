"""conda's specs, package URLs, `environment.yml`, and the lists that `conda list` exports."""

from __future__ import annotations

import re
from urllib.parse import unquote

from .._base.versions import normalize
from .document import Table
from .model import NAME, Dependency, PinError, Project, quoted
from .ranges import with_range
from .requirements_file import RequirementsReader

# [channel::]name[ version[ build]][[key=value, ...]]
_SPEC = re.compile(r"(?:\S+::)?(\w[\w.-]*)((?:[\s=<>!~][^[\];@\\]*)?)(?:\[(\w+\s*=.*)\])?")
_VERSION_KEY = re.compile(r"""\bversion\s*=\s*(?:'([^']*)'|"([^"]*)"|([^,\s]*))""")
_BUILD = re.compile(r"(?<=[\w*])(?:=|\s+)[\w*.+]+$")
_CLAUSE = re.compile(r"([<>=!~]*)(.*?)(\.?\*)?")
_PACKAGE = re.compile(r"(?:.*[/\\])?(\w[\w.-]*)-([^-]+)-[^-]+\.(?:conda|tar\.bz2)(?:#\S*)?")
_EXPLICIT = re.compile(r"^[ \t]*@EXPLICIT", re.M)
_NOT_FOR_PIP = re.compile(rf"^[ \t]*(?:[^\s#]+::\w|{NAME}[ \t]*=[ \t]*\d|[^\s#]+\.conda\b)", re.M)


def is_spec_list(text: str) -> bool:
    if _EXPLICIT.search(text):
        return True
    return bool(_NOT_FOR_PIP.search(text)) and all(
        _SPEC.fullmatch(line) or _PACKAGE.fullmatch(line) for _, line in _lines(text)
    )


def read_spec_list(project: Project, path: str, text: str) -> None:
    for number, line in _lines(text):
        if line != "@EXPLICIT":
            project.dependencies.append(from_spec(line, f"{path}:{number}"))


def _lines(text: str) -> list[tuple[int, str]]:
    lines = (re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip() for line in text.split("\n"))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def read_environment(project: Project, document: Table) -> None:
    place = document.place("dependencies")
    for index, item in enumerate(_items(document, "dependencies")):
        if isinstance(item, str):
            project.dependencies += [from_spec(item, place)] if item else []
            continue
        section = document.child(f"dependencies[{index}]", item)
        # conda writes these into a requirements file beside this one.
        reader = RequirementsReader(project)
        for line in section.strings("pip") if _items(section, "pip") else ():
            reader.read_line(line.strip(), document.path, section.place("pip"))


def _items(table: Table, key: str) -> list[object]:
    return [] if table.values.get(key) == "" else table.array(key)  # YAML's key without a value


def from_spec(text: str, place: str) -> Dependency:
    if package := from_url(text, place):
        return package
    spec = _SPEC.fullmatch(text.strip())
    if not spec:
        raise PinError(f"{place}: {quoted(text)} is not a conda spec such as 'name=1.2'")
    key = _VERSION_KEY.search(spec[3] or "")
    constraint = "".join(key.groups("")) if key else spec[2]
    return constrained(Dependency(normalize(spec[1]), place), constraint)


def from_url(url: str, place: str) -> Dependency | None:
    package = _PACKAGE.fullmatch(unquote(url))
    return Dependency(normalize(package[1]), place, package[2]) if package else None


def constrained(mention: Dependency, constraint: str) -> Dependency:
    text = re.sub(r"\s*([,|])\s*|(?<=[<>=])\s+", r"\1", constraint.strip())
    text, has_build = _BUILD.subn("", text)
    exact = re.fullmatch(r"(={0,2})(\d[\w.!+]*)", text)
    # `=2.5` means 2.5.*. With a third number, that leaves one release.
    if exact and (exact[1] != "=" or has_build or exact[2].count(".") >= 2):
        return mention._replace(version=exact[2])
    alternatives = [list(map(_specifier, each.split(","))) for each in text.split("|")]
    return with_range(mention, alternatives, constraint.strip())


def _specifier(clause: str) -> str:
    parts = _CLAUSE.fullmatch(clause)
    assert parts
    operator, version, star = parts.groups("")
    if not version:
        return "" if star or not operator else clause
    if operator in ("", "=", "=="):
        return f"=={version}.*" if star or operator == "=" else f"=={version}"
    return f"!={version}.*" if star and operator == "!=" else f"{operator}{version}"
