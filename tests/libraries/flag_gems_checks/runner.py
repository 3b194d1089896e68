"""Run these checks in a process of their own, since the CPU shim changes torch for good."""

import os
import subprocess
import sys
from pathlib import Path

CHECKS = Path(__file__).parent
PATCHES = CHECKS.parents[2] / "patches" / "flag_gems"


def run_python(*arguments, disable=(), tree=None, strict=True):
    """Return the output of Python, which must succeed, with the shim and `tree` on its path."""
    path = [tree, PATCHES, os.environ.get("PYTHONPATH")]
    variables = {
        "PYTHONPATH": os.pathsep.join(str(entry) for entry in path if entry),
        "AUTOPATCH_DISABLE": ",".join(f"flag_gems.{name}" for name in disable),
        "AUTOPATCH_STRICT": "1" if strict else "0",
    }
    result = subprocess.run(
        [sys.executable, *arguments],
        env=os.environ | variables,
        cwd=CHECKS.parents[2],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run_checks(*files, select="", **options):
    """Return pytest's last line, such as "12 passed in 3s"."""
    paths = [str(CHECKS / file) for file in files]
    arguments = "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", select, *paths
    return run_python(*arguments, **options).splitlines()[-1]
