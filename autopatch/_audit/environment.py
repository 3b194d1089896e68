"""The distributions of another environment, as its own interpreter lists them."""

from __future__ import annotations

import json
import os
import subprocess

from .._base.versions import normalize
from .model import Dependency, Project

TIMEOUT_SECONDS = 120

# It runs on Python 3.8 and later, with nothing but the standard library.
_LISTER = """
import sys
sys.path[:] = filter(None, sys.path)
import json
from importlib.metadata import distributions
found = []
for each in distributions():
    metadata = each.metadata
    if metadata and metadata.get("Name"):
        origin = json.loads(each.read_text("direct_url.json") or "{}")
        is_tree = "vcs_info" in origin or origin.get("dir_info", {}).get("editable")
        found.append([metadata["Name"], None if is_tree else metadata.get("Version")])
print("\\ndistributions:", json.dumps(found))
"""


def interpreter(path: str) -> str:
    """The path may also be the environment's folder."""
    inside = (
        os.path.join(path, each) for each in ("bin/python", "Scripts/python.exe", "python.exe")
    )
    return next(filter(os.path.isfile, inside), path)


def read_environment(path: str) -> Project:
    project = Project()
    try:
        done = subprocess.run(
            [interpreter(path), "-c", _LISTER],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except OSError as error:
        project.errors.append(f"cannot run {path}: {error.strerror}")
        return project
    except subprocess.TimeoutExpired:
        project.errors.append(f"{path} did not list its packages within {TIMEOUT_SECONDS} s")
        return project
    # Start-up hooks may print too.
    _, marker, rest = done.stdout.rpartition("\ndistributions: ")
    if done.returncode or not marker:
        cause = done.stderr.strip().rpartition("\n")[2] or "is it Python 3.8 or later?"
        project.errors.append(f"{path} did not list its packages: {cause}")
        return project
    # Of two copies, the first on sys.path is imported.
    listed = reversed(json.loads(rest.partition("\n")[0]))
    versions = {normalize(name): version for name, version in listed}
    project.dependencies = [Dependency(name, path, version) for name, version in versions.items()]
    project.is_lock = True
    if not versions:
        project.errors.append(f"the environment of {path} is empty, so nothing was checked")
    return project
