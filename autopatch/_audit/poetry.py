"""Poetry's dependency tables, and its way to write a range."""

from __future__ import annotations

import re

from .._base.versions import parse
from .document import Table
from .model import Dependency, Project, checked_name
from .ranges import with_range
from .requirement import has_source, source_version

# Poetry takes a bare version as a pin.
_PIN = re.compile(r"\s*={0,3}\s*(v?\d[\w.!+-]*)\s*")
_CLAUSE = re.compile(r"([<>=!~^]*)\s*([^\s,<>=~^]+)")


def read_poetry(project: Project, poetry: Table) -> None:
    _add_table(project, poetry.table("dependencies"), group="")
    _add_table(project, poetry.table("dev-dependencies"), group="dev")
    for name, group in poetry.table("group").children():
        _add_table(project, group.table("dependencies"), group=name)


def _add_table(project: Project, table: Table, group: str) -> None:
    for name, value in table.values.items():
        place = table.place(name)
        mention = Dependency(checked_name(name, place), place, group=group)
        if not isinstance(value, (dict, list)):
            project.dependencies.append(_constrained(mention, table.string(name)))
            continue
        # The items of an array hold in different environments, as if each had its own marker.
        for index, item in enumerate(table.tables(name)):
            alternative = mention._replace(marker=str(index) if isinstance(value, list) else "")
            project.dependencies.append(
                alternative._replace(version=source_version(item))
                if has_source(item)
                else _constrained(alternative, item.string("version"))
            )


def _constrained(mention: Dependency, constraint: str) -> Dependency:
    if pin := _PIN.fullmatch(constraint):
        return mention._replace(version=pin[1])
    alternatives = [
        [_specifier(*clause) for clause in _CLAUSE.findall(alternative)]
        for alternative in re.split(r"\|\|?", constraint)
    ]
    return with_range(mention, alternatives, constraint)


def _specifier(operator: str, text: str) -> str:
    if text == "*":
        return ""
    version = parse(text)
    if operator not in ("^", "~") or version is None:
        return f"{'==' if operator in ('', '=') else operator}{text}"
    # `^` holds the first number that is not zero, and `~` the minor one.
    release = version.release
    first = next((index for index, number in enumerate(release) if number), len(release))
    held = min(first if operator == "^" else 1, len(release) - 1)
    return f">={text},<{'.'.join(map(str, (*release[:held], release[held] + 1)))}"
