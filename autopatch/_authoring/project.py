"""The files that make a catalogue folder an installable project."""

from __future__ import annotations

import re
from pathlib import Path

from .._base import disk
from .._base.versions import normalize
from .._select.settings import TEAM_FILE

_PYPROJECT = """\
# Our patches, as a project. Installing it beside autopatch puts them in force.

[build-system]
requires = ["hatchling>=1.22"]
build-backend = "hatchling.build"

[project]
name = "{name}"
version = "1"

[tool.hatch.build.targets.wheel]
bypass-selection = true
hooks.custom = {{}}

[tool.uv]
# Where the install is a copy, uv makes it anew after each commit and each change but a .pyc's.
cache-keys = [{{ file = "**/*[!c]" }}, {{ git = {{ commit = true }} }}]
"""

_BUILD_HOOK = '''\
"""Puts this folder where autopatch looks: a copy in a wheel, a link in an editable install."""

import os
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NOT_PATCHES = {"pyproject.toml", "hatch_build.py", "PKG-INFO", "dist", "build"}


class PlacePatches(BuildHookInterface):
    def initialize(self, version, build_data):
        root, place = Path(self.root).resolve(), f"autopatch.d/{self.metadata.name}"
        if version == "editable":
            self.scratch = tempfile.TemporaryDirectory()
            link = Path(self.scratch.name, "link")
            link.write_bytes(os.fsencode(root))
            build_data["force_include_editable"] = {str(link): f"{place}.link"}
            return
        for path in root.rglob("*"):
            parts = path.relative_to(root).parts
            is_hidden = any(part[0] == "." or part == "__pycache__" for part in parts)
            if path.is_file() and not is_hidden and parts[0] not in NOT_PATCHES:
                build_data["force_include"][str(path)] = "/".join([place, *parts])
'''

_SETTINGS = """\
# These travel with the patches. A name is an id, a library, a glob or a kind.

# enable = ["cutlass.jax_prepare_stage_dropped"]   # opt-in patches
# disable = ["wrong-result"]     # wins over any enable
# lock = "autopatch.lock"        # only locked patches; `autopatch lock` writes it

# A patch of this folder that fails stops the import. With `true` a built-in one does too, and with
# `false` a failure costs only a warning.
# strict = true
"""


def files_for(folder: Path) -> dict[str, str]:
    # With the name of the project around it, since "patches" alone may be taken on an index.
    words = re.findall(r"[a-z0-9]+", " ".join(folder.resolve().parts[-2:]).lower())
    return {
        "pyproject.toml": _PYPROJECT.format(name="-".join(words) or "team-patches"),
        "hatch_build.py": _BUILD_HOOK,
        TEAM_FILE: _SETTINGS,
        ".gitignore": "__pycache__/\n",
    }


def is_installed_as(catalogue: Path, source: str) -> bool:
    """Whether one of the catalogues in force is this folder, or an installed copy of it."""
    if disk.identity(str(catalogue)) == disk.identity(source):
        return True
    project = catalogue / "pyproject.toml"
    name = project.is_file() and re.search(
        r"""(?m)^name *= *["'](.+?)["']""", disk.decode(project.read_bytes())
    )
    return Path(source).parts[-2:] == ("autopatch.d", name and normalize(name[1]))
