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
