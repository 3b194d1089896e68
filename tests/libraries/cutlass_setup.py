"""A CuTe DSL that compiles without a GPU, in this process or in a fresh one."""

import importlib.util
import os
import pathlib
import subprocess
import sys
import textwrap

import pytest

import autopatch

if importlib.util.find_spec("cutlass") is None:
    pytest.skip("needs nvidia-cutlass-dsl", allow_module_level=True)

CATALOGUE = pathlib.Path(__file__).parents[2] / "patches" / "cutlass"

_spec = importlib.util.spec_from_file_location("harness", CATALOGUE / "reproduce_harness.py")
_harness = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_harness)
cutlass, cute = _harness.import_cutlass(with_jax=True)


def skip_unless_selected(name):
    """For the patch's own behaviour, which a release with upstream's fix need not share."""
    (row,) = [row for row in autopatch.status() if row["id"] == f"cutlass.{name}"]
    assert row["state"] != "failed", row["reason"]
    if row["state"] not in ("applied", "pending"):
        pytest.skip(f"{row['id']} is {row['state']} here")


def run_fresh(source, **variables):
    """Run a program that has a stand-in driver and has yet to import cutlass. It must exit 0."""
    program = "import reproduce_harness; reproduce_harness.configure()\n" + textwrap.dedent(source)
    path = os.pathsep.join(filter(None, [str(CATALOGUE), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, "-c", program],
        env={**os.environ, "PYTHONPATH": path, **variables},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done
