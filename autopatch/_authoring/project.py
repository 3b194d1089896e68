"""The files that make a catalogue folder an installable project."""

from __future__ import annotations

import json
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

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
dynamic = ["version"]

[tool.hatch.metadata.hooks.custom]

[tool.hatch.build.targets.wheel]
bypass-selection = true
hooks.custom = {{}}

[tool.uv]
# Where the install is a copy, uv makes it anew after each commit and each change but a .pyc's.
cache-keys = [{{ file = "**/*[!c]" }}, {{ git = {{ commit = true }} }}]
"""

_BUILD_FILES = ("hatch_build.py", "without_autopatch.py")
_VERSION_HOOK = "[tool.hatch.metadata.hooks.custom]\n"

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
        **{
            name: Path(__file__).with_name("shipped").joinpath(name).read_text("utf-8")
            for name in _BUILD_FILES
        },
        TEAM_FILE: _SETTINGS,
        ".gitignore": "__pycache__/\n/dist/\n",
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


def renewed_files(folder: Path) -> dict[str, str]:
    """The build files for a folder that an earlier `init` made. Empty for any other folder."""
    hook, project = folder / "hatch_build.py", folder / "pyproject.toml"
    if not (hook.is_file() and project.is_file() and b"class PlacePatches" in hook.read_bytes()):
        return {}
    text = disk.decode(project.read_bytes()).replace("\r\n", "\n")
    # A team that has set a version of its own keeps it.
    text, count = re.subn(r'(?m)^version = "1"$', 'dynamic = ["version"]', text)
    files = {name: files_for(folder)[name] for name in _BUILD_FILES}
    return files | {"pyproject.toml": text + f"\n{_VERSION_HOOK}" * count}


def note_change(folder: Path) -> None:
    """A folder with the build files of autopatch 0.1 has nothing else to tell uv of a deletion."""
    if (folder / "pyproject.toml").is_file():
        (folder / "pyproject.toml").touch()


def stale_copies(sources: list[str]) -> list[str]:
    """A note for each installed copy whose folder has other patches by now."""
    notes = []
    for copy in (Path(each) for each in sources if Path(each).parent.name == "autopatch.d"):
        for record in copy.parent.parent.glob(f"{copy.name.replace('-', '_')}-*/direct_url.json"):
            url = urlsplit(json.loads(record.read_bytes())["url"])
            origin = Path(url2pathname(url.path))
            if (
                url.scheme == "file"
                and origin.is_dir()
                and _patches_in(origin) != _patches_in(copy)
            ):
                notes.append(
                    f"The installed copy of {origin} is out of date. Run `uv sync"
                    f" --reinstall-package {copy.name}`, or `pip install` the folder again"
                )
    return notes


def _patches_in(folder: Path) -> dict[Path, bytes]:
    paths = [*folder.glob("*/*/patch.py"), *folder.glob("*/*/*.diff"), *folder.glob(TEAM_FILE)]
    return {path.relative_to(folder): path.read_bytes() for path in paths}
