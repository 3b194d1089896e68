"""What tools print of an environment: `pip list`, `conda list` and torch's `collect_env`."""

from __future__ import annotations

import re

from .._base.versions import normalize
from .document import Table
from .model import Dependency, PinError, Project, Text, checked_name

_HEADER = re.compile(r"^[# \t]*(?:Package|Name)[ \t]+Version\b.*", re.M | re.I)
_HEADER_WITHIN = 4000
_ROW = re.compile(r"[ \t]*(\w[\w.-]*)[ \t]+(v?\d[\w.!+-]*)((?:[ \t].*)?)")
_PATH = re.compile(r"(?<!\S)(?:/|[A-Za-z]:\\)")
# A report is often pasted as a quotation.
_TORCH_VERSION = re.compile(r"^[> \t]*PyTorch version[ \t]*:[ \t]*(\S+)", re.M | re.I)
_REPORTED = re.compile(r"^[> \t]*\[(?:pip3?|conda|uv)\][ \t]+(\w[\w.-]*)(?:==|[ \t]+)(\d\S*)", re.M)


def is_table(text: str) -> bool:
    """With its header, or only some rows, as after `grep`."""
    lines = (line for line in text.split("\n") if line.strip() and line.lstrip()[0] != "#")
    if header := _HEADER.search(text, 0, _HEADER_WITHIN):
        # It may be a comment of a requirements file, where no line looks like a row.
        return "#" not in header[0] or any(map(_ROW.fullmatch, lines))
    first = next(lines, None)
    return bool(first and _ROW.fullmatch(first) and all(map(_ROW.fullmatch, lines)))


def read_table(project: Project, path: str, text: str) -> None:
    header = _HEADER.search(text, 0, _HEADER_WITHIN)
    project.is_lock = bool(header)
    # `pip list -v` gives every package a location, and an editable one a second.
    usual_paths = int(bool(header and "Installer" in header[0]))
    for number, line in enumerate(text.split("\n"), 1):
        if row := _ROW.fullmatch(line):
            is_editable = len(_PATH.findall(row[3])) > usual_paths or "<develop>" in row[3]
            version = None if is_editable else row[2]
            project.dependencies.append(Dependency(normalize(row[1]), f"{path}:{number}", version))
        elif line:
            project.partly_read.append(Text(path, line, number))
    _require_some(project, path)


def is_json_list(document: Table) -> bool:
    items = document.values.get("items")
    return isinstance(items, list) and all(
        isinstance(item, dict) and item.keys() >= {"name", "version"} for item in items[:1]
    )


def read_json_list(project: Project, document: Table) -> None:
    project.is_lock = True
    for package in document.tables("items"):
        name = checked_name(package.string("name").lstrip("_-~"), package.place("name"))
        is_editable = package.values.get("editable_project_location")
        version = None if is_editable else package.string("version") or None
        project.dependencies.append(Dependency(name, document.path, version))
    _require_some(project, document.path)


def is_report(text: str) -> bool:
    return bool(_TORCH_VERSION.search(text) or _REPORTED.search(text))


def read_report(project: Project, path: str, text: str) -> None:
    def place(found: re.Match[str]) -> str:
        number = text.count("\n", 0, found.start()) + 1
        return f"{path}:{number}"

    project.partly_read.append(Text(path, text))
    for found in _REPORTED.finditer(text):
        project.dependencies.append(Dependency(normalize(found[1]), place(found), found[2]))
    for found in _TORCH_VERSION.finditer(text):
        if found[1][0].isdigit():  # It is N/A where torch does not import.
            project.dependencies.append(Dependency("pytorch", place(found), found[1]))
    _require_some(project, path)


def _require_some(project: Project, path: str) -> None:
    if not project.dependencies:
        raise PinError(f"{path} is empty: it lists no package")
