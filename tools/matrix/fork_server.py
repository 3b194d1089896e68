"""Runs inside one environment: import a library once, then run each reproducer in a fork.

fork_server.py OUT MODULES REPRODUCER ...     MODULES is a list with commas; OUT gets JSON
"""

from __future__ import annotations

import gc
import importlib
import json
import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path

TIME_LIMIT = 300


def _run_as_script(path: str, log: int) -> None:
    for stream in (1, 2):
        os.dup2(log, stream)
    runpy.run_path(path, run_name="__main__")


def outcome(path: str) -> tuple[int, str]:
    """The exit status, as of a process of its own, and the last line that it printed."""
    with tempfile.TemporaryFile() as log:
        child = multiprocessing.get_context("fork").Process(
            target=_run_as_script, args=(path, log.fileno())
        )
        child.start()
        child.join(TIME_LIMIT)
        if (status := child.exitcode) is None:
            child.kill()
            return 77, "timed out"
        log.seek(0)
        lines = log.read().decode(errors="replace").strip().splitlines()
    return status, lines[-1] if lines else ""


if __name__ == "__main__":
    output, modules, *reproducers = sys.argv[1:]
    gc.disable()
    for module in modules.split(","):
        importlib.import_module(module)
    # A collection in a child would otherwise copy every page of the library's objects.
    gc.freeze()
    gc.enable()
    found = {path: outcome(path) for path in reproducers}
    Path(output).write_text(json.dumps(found), encoding="utf-8")
