"""What autopatch says of FlagGems' patches: in `status`, and under `impact`."""

import importlib.util
import json
import shutil
import sys
from pathlib import Path

import pytest
from libraries.flag_gems_checks.runner import run_python

SPEC = importlib.util.find_spec("flag_gems")
pytestmark = pytest.mark.skipif(SPEC is None, reason="flag_gems is not installed")

STATES = """
import json, autopatch, reproduce_support
reproduce_support.load()
print(json.dumps({row["id"]: row for row in autopatch.status()}))
"""
HEALTHY = """
import reproduce_support
torch, flag_gems, device = reproduce_support.load()
x = torch.arange(32.0, device=device).view(4, 8)
with flag_gems.use_gems():
    torch.layer_norm(x * x + x, [8]).softmax(1).square().sum(1).max()
"""
REPRODUCERS = """
import runpy, sys
for name in sys.argv[1:]:
    assert runpy.run_path(f"patches/flag_gems/{name}/reproduce.py")["find_fault"]() is None, name
"""


def states(tree=None):
    output = run_python("-c", STATES, tree=tree, strict=False)
    return json.loads(next(line for line in output.splitlines() if line.startswith("{")))


def impact(tmp_path, *arguments):
    """The rows of the wrong-result patches that are in force, by name."""
    report = tmp_path / "impact.json"
    run_python(
        "-m", "autopatch", "impact", "--output", str(report), "--", sys.executable, *arguments
    )
    return {
        row["id"].removeprefix("flag_gems."): row
        for row in json.loads(report.read_text())["patches"]
        if row["id"].startswith("flag_gems.") and row["kind"] == "wrong-result"
    }


def test_a_row_that_matches_nothing_fails_its_patch(tmp_path):
    installed = Path(SPEC.origin).parent
    (metadata,) = installed.parent.glob("flag_gems-*.dist-info")
    for folder in installed, metadata:
        shutil.copytree(folder, tmp_path / folder.name)
    file = tmp_path / "flag_gems/ops/polar.py"
    file.write_text(file.read_text() + '\npolar.__module__ = "elsewhere"\n')

    rows = states(tmp_path)
    assert rows["flag_gems.missing_broadcast"]["state"] == "failed"
    assert "polar.polar" in rows["flag_gems.missing_broadcast"]["reason"]
    assert [row["id"] for row in rows.values() if row["state"] == "failed"] == [
        "flag_gems.missing_broadcast"
    ]


def test_a_healthy_program_triggers_no_patch(tmp_path):
    rows = impact(tmp_path, "-c", HEALTHY)
    assert rows["composite_gradient_lost"]["level"] == "reached"
    assert [name for name, row in rows.items() if row["level"] == "triggered"] == []


@pytest.mark.slow
def test_each_wrong_result_patch_has_a_guard_that_its_reproducer_trips(tmp_path):
    in_force = {name for name, row in states().items() if row["state"] == "applied"}
    names = [name for name in impact(tmp_path, "-c", HEALTHY) if f"flag_gems.{name}" in in_force]
    names.remove("attention_dropout_gradient")  # Its reproducer needs a GPU.
    rows = impact(tmp_path, "-c", REPRODUCERS, *names)
    assert [name for name in names if rows[name]["level"] != "triggered"] == []
