"""`autopatch impact` says `triggered` for each reproducer, and not for the healthy inputs."""

import importlib.util
import json
import subprocess
import sys

import pytest

from tools.matrix.environments import ROOT

pytestmark = pytest.mark.slow

JOB = """
import runpy, sys
from pathlib import Path

root, library, what = Path(sys.argv[1]), *sys.argv[2:]
healthy = root / "tests/healthy" / library
sys.path[:0] = [str(root / "patches" / library), str(healthy)]
for folder in sorted(path.parent for path in root.glob(f"patches/{library}/*/patch.py")):
    if what == "reproducers":
        try:
            assert not runpy.run_path(str(folder / "reproduce.py"))["find_fault"](), folder.name
        except (ImportError, ValueError):
            pass  # This release lacks the feature, and its patch is not in force.
    elif (path := healthy / f"{folder.name}.py").exists():
        list(runpy.run_path(str(path))["results"]())
    if library == "accelerate":
        from accelerate.state import AcceleratorState, GradientState
        AcceleratorState._reset_state(reset_partial_state=True)
        GradientState._reset_state()
"""
# The healthy inputs of other patches resume a run, and so meet these bugs.
MET_BY_EVERY_RESUME = {"transformers.resumed_train_loss_too_small"}
MET_BY_EVERY_RESUME |= {"accelerate.epoch_after_skip_repeats_order"}


@pytest.fixture(params=["accelerate", "datasets", "peft", "transformers"])
def library(request):
    if not all(map(importlib.util.find_spec, [request.param, "torchdata"])):
        pytest.skip(f"{request.param} or torchdata is not installed")
    return request.param


def levels(folder, library, what):
    """By id, for the wrong-result patches that are in force."""
    report = folder / "report.json"
    command = [sys.executable, "-m", "autopatch", "impact", "--output", report, "--"]
    command += [sys.executable, "-c", JOB, ROOT, library, what]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stderr
    return {
        row["id"]: row["level"]
        for row in json.loads(report.read_text())["patches"]
        if row["kind"] == "wrong-result" and row["id"].startswith(f"{library}.")
    }


def test_each_reproducer_triggers_its_patch(tmp_path, library):
    seen = levels(tmp_path, library, "reproducers")
    assert {name: level for name, level in seen.items() if level != "triggered"} == {}


def test_healthy_inputs_trigger_nothing(tmp_path, library):
    seen = levels(tmp_path, library, "healthy")
    quiet = ("reached", "not-reached")
    assert {name for name, level in seen.items() if level not in quiet} <= MET_BY_EVERY_RESUME
