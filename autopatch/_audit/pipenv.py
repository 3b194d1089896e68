"""`Pipfile` and `Pipfile.lock`: each is a table for every category of packages."""

from __future__ import annotations

from .document import Table
from .model import Dependency, Project, checked_name
from .requirement import add_keyed

_NOT_CATEGORIES = {"source", "requires", "scripts", "pipenv", "_meta"}


def is_pipfile(document: Table) -> bool:
    return any(isinstance(document.values.get(key), dict) for key in ("packages", "dev-packages"))


def is_pipfile_lock(document: Table) -> bool:
    return document.values.keys() >= {"_meta", "default"}


def read_pipfile(project: Project, document: Table) -> None:
    project.is_lock = is_pipfile_lock(document)
    for category in [key for key in document.values if key not in _NOT_CATEGORIES]:
        table = document.table(category)
        group = "" if category in ("packages", "default") else category
        for name, value in table.values.items():
            place = table.place(name)
            without_extras = name.partition("[")[0]
            mention = Dependency(checked_name(without_extras, place), place, group=group)
            add_keyed(project, mention, value, table, name)
