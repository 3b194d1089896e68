"""Chooses the files of the wheel, and writes the `.pth` file of an editable install."""

import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The checkout is on sys.path for this one import, or `tests` and `patches` would become
# top-level names in the user's environment.
EDITABLE_PTH = (
    "import sys; sys.path.insert(0, {root!a}); import autopatch; del sys.path[0];"
    " autopatch._start()\n"
)


class ChooseFiles(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if version == "editable":
            self.scratch = tempfile.TemporaryDirectory()
            pth = Path(self.scratch.name, "autopatch.pth")
            pth.write_text(EDITABLE_PTH.format(root=str(root)), encoding="ascii")
            build_data["force_include_editable"] = {str(pth): "autopatch.pth"}
        else:
            build_data["force_include"] = {
                str(root / "autopatch"): "autopatch",
                str(root / "patches"): "autopatch/patches",
            }
