"""What the words of the command line stand for."""

from __future__ import annotations

import os
import re

from .._base.versions import normalize
from .folder import read_folder
from .libraries import Libraries
from .model import NAME, PinError, Project
from .reader import read_project
from .requirement import add_requirement, wheel_version
from .text import STDIN

PLACE = "the command line"
_REQUIREMENT = re.compile(rf"{NAME}\s*(?:\[[^]]*\]\s*)?[<>=!~@]")


def read_targets(words: list[str], libraries: Libraries) -> list[Project]:
    """A project for each file and folder, and one for all the requirements."""
    projects = []
    typed = Project()
    for word in dict.fromkeys(words):
        if word == "-":
            projects.append(read_project(STDIN))
        elif os.path.isdir(word):
            projects.append(read_folder(word))
        elif wheel_version(word) or (not os.path.exists(word) and _is_requirement(word, libraries)):
            try:
                add_requirement(typed, word, PLACE)
            except PinError as error:
                typed.errors.append(str(error))
        else:
            projects.append(read_project(word))
    # Here people also use the import name, as every other command does.
    typed.dependencies = [
        each._replace(name=libraries.distribution_of(each.name)) for each in typed.dependencies
    ]
    return [*projects, typed]


def _is_requirement(word: str, libraries: Libraries) -> bool:
    name = libraries.distribution_of(normalize(word.partition("[")[0]))
    return bool(_REQUIREMENT.match(word) or libraries.relation(name))
