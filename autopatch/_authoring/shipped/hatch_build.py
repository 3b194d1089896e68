"""Builds this folder of patches: a copy in a wheel, or a link in an editable install."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

NOT_PATCHES = {
    "pyproject.toml",
    "hatch_build.py",
    "without_autopatch.py",
    "PKG-INFO",
    "dist",
    "build",
}


def shipped(root: Path) -> list[Path]:
    return [
        path
        for path in sorted(root.rglob("*"))
        if (parts := path.relative_to(root).parts)[0] not in NOT_PATCHES
        and not any(part[0] == "." or part == "__pycache__" for part in parts)
    ]


def keep_witnesses(root: Path) -> None:
    """uv renews a copy when a file's status changes, as a hard link's does on a deletion."""
    folder = root / ".witnesses"
    wanted = {folder / str(path.stat().st_ino): path for path in root.glob("*/*/patch.py")}
    if not folder.exists():
        folder.mkdir()
        (folder / ".gitignore").write_text("*\n")
    for stale in {*folder.glob("[0-9]*")} - wanted.keys():
        stale.unlink()
    for witness in wanted.keys() - {*folder.iterdir()}:
        os.link(wanted[witness], witness)


class GrowingVersion(MetadataHookInterface):
    """An installer wants a later version to replace a wheel, so it is the time of the change."""

    def update(self, metadata: dict[str, Any]) -> None:
        root = Path(self.root)
        commits = self.git("log", "--no-show-signature", "--format=%ct", "--", ".").split()
        if commits and not self.git("status", "--porcelain", "--", "."):
            metadata["version"] = f"1.{commits[0]}.{len(commits)}"
        else:
            newest = max(path.lstat().st_mtime_ns for path in (root, *shipped(root)))
            metadata["version"] = "1.{}.{}".format(*divmod(newest, 10**9))

    def git(self, *words: str) -> str:
        if not shutil.which("git"):
            return ""
        return subprocess.run(["git", *words], cwd=self.root, capture_output=True, text=True).stdout


class PlacePatches(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root, name = Path(self.root).resolve(), self.metadata.name
        place, link = f"autopatch.d/{name}", str(root) if version == "editable" else ""
        module = f"_{name.replace('-', '_')}_without_autopatch"
        libraries = sorted({path.parts[-3] for path in root.glob("*/*/patch.py")})
        # Python runs the .pth files by name, so autopatch's own has run before this line.
        is_well = "hasattr(sys.modules.get('autopatch'), '_start')"
        is_well += f" and os.path.isdir({link!a})" * bool(link)
        settings = (
            (root / "autopatch.toml").read_bytes() if (root / "autopatch.toml").exists() else b""
        )
        is_strict = not re.search(rb"(?m)^[^#\n]*\bstrict *= *false", settings)
        facts = f"\nwatch({name!a}, {libraries!a}, {link!a}, {is_strict})\n"
        line = f"import os, sys; {is_well} or __import__({module!a})\n"
        made = {
            f"autopatch_{name}.pth": line.encode(),
            f"{module}.py": (root / "without_autopatch.py").read_bytes() + facts.encode(),
        } | ({f"{place}.link": os.fsencode(link)} if link else {})
        if not link:
            with contextlib.suppress(OSError):  # The folder is read-only, and so does not change.
                keep_witnesses(root)
        self.scratch = tempfile.TemporaryDirectory()
        files = build_data["force_include_editable" if link else "force_include"]
        for index, (target, data) in enumerate(made.items()):
            Path(self.scratch.name, str(index)).write_bytes(data)
            files[os.path.join(self.scratch.name, str(index))] = target
        for path in () if link else filter(Path.is_file, shipped(root)):
            files[str(path)] = f"{place}/{path.relative_to(root).as_posix()}"
