"""The requirements and extras of `setup.cfg`."""

from __future__ import annotations

import configparser
import re

from .model import PinError, Project
from .requirement import add_requirement
from .requirements_file import RequirementsReader

_SIGN = re.compile(
    r"^[ \t]*(?:install[_-]requires\s*[=:]|\[options\.extras_require\])", re.M | re.I
)


def is_setup_cfg(path: str, text: str) -> bool:
    return path.lower().endswith(".cfg") or bool(_SIGN.search(text))


def parse_ini(path: str, text: str, kind: str) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text, path)
    except configparser.Error as error:
        raise PinError(f"{path} is not a valid {kind}: {' '.join(str(error).split())}") from error
    return parser


def read_setup_cfg(project: Project, path: str, text: str) -> None:
    parser = parse_ini(path, text, "setup.cfg")
    for section in parser.sections():
        for key, value in parser.items(section):
            place = f"{path}: {section}.{key}"
            if section == "options.extras_require":
                _add(project, value, path, place, group=key)
            elif (section, key.replace("-", "_")) == ("options", "install_requires"):
                _add(project, value, path, place, group="")


def _add(project: Project, value: str, path: str, place: str, group: str) -> None:
    if value.strip().startswith("file:"):
        reader = RequirementsReader(project, group)
        for file in value.strip().removeprefix("file:").split(","):
            reader.include(file.strip(), path, place)
        return
    # On one line, setuptools splits at semicolons. What follows one may also be a marker.
    separator = "\n" if "\n" in value else r";(?![^;]*['\"])"
    for item in filter(None, map(str.strip, re.split(separator, value))):
        if not item.startswith("%("):  # another key's value, which is read in its own right
            add_requirement(project, item, place, group)
