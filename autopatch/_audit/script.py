"""The inline metadata of a script (PEP 723)."""

from __future__ import annotations

import re

from . import uv
from .document import parse_toml
from .model import PinError, Project, Text
from .pixi import read_manifest
from .requirement import add_list

_START = re.compile(r"^# /// script[ \t]*$", re.M)
_BLOCK = re.compile(r"\n((?:#.*\n)*)# ///[ \t]*$", re.M)


def is_script(text: str) -> bool:
    return bool(_START.search(text))


def read_script(project: Project, path: str, text: str) -> None:
    start = _START.search(text)
    block = start and _BLOCK.match(text, start.end())
    if not block:
        raise PinError(f"{path}: the `# /// script` block does not end with a `# ///` line")
    # The blank lines keep the numbers in the parser's messages true.
    toml = "\n" * text.count("\n", 0, block.start(1)) + re.sub(r"(?m)^# ?", "", block[1])
    project.partly_read.append(Text(path, toml))
    document = parse_toml(path, toml)
    add_list(project, document, "dependencies")
    uv.apply_settings(project, document, document)
    read_manifest(project, document.table("tool").table("pixi"))
