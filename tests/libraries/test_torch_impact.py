"""`impact` names the torch patches whose bugs a run met, and casts no doubt on the others."""

import json
import subprocess
import sys

import pytest
from sandbox import ROOT, clean_environment

torch = pytest.importorskip("torch")

JOB = ROOT / "tests/libraries/impact_jobs/torch_bugs.py"
LOSS = """
import torch
from reproduce_support import on_two_ranks, sharded

def loss(mesh):
    scores, labels = torch.zeros(4, 3), torch.tensor([0, 1, 2, {last}])
    torch.nn.functional.cross_entropy(sharded(scores, mesh), sharded(labels, mesh))
    torch.distributed.barrier()

on_two_ranks(loss)
"""


def report(folder, *arguments, flags=()):
    """By patch name, for the wrong-result patches."""
    output = folder / "report.json"
    impact = [sys.executable, "-m", "autopatch", "impact", *flags, "--output", output, "--"]
    variables = clean_environment() | {"PYTHONPATH": str(ROOT / "patches/torch")}
    subprocess.run([*impact, sys.executable, *arguments], env=variables, check=True)
    rows = json.loads(output.read_text())["patches"]
    return {
        row["id"].removeprefix("torch."): row
        for row in rows
        if row["id"].startswith("torch.") and row["kind"] == "wrong-result"
    }


def at(level, rows):
    return {name for name, row in rows.items() if row["level"] == level}


def test_a_healthy_run_without_a_dtensor_raises_no_doubt(tmp_path):
    rows = report(tmp_path, JOB)
    assert at("triggered", rows) == at("unknown", rows) == set()
    assert {rows[name]["detail"] for name in at("reached", rows)} == {"no guard was true"}
    # That one patch is in `clip_grad_norm_`, which the job does call.
    assert {name for name in at("reached", rows) if "dtensor" in name} <= {
        "dtensor_item_of_partial"
    }


@pytest.mark.parametrize("flags", [[], pytest.param(["--observe"], marks=pytest.mark.slow)])
def test_planted_bugs_are_triggered(flags, tmp_path):
    expected = {
        "compile_backward_under_autocast",
        "compile_ignores_late_hook",
        "optimizer_load_rounds_state",
    }
    assert at("triggered", report(tmp_path, JOB, "bug", flags=flags)) == expected


@pytest.mark.skipif(torch.__version__ >= "2.14", reason="torch has fixed it")
@pytest.mark.parametrize(("last", "level"), [(0, "reached"), (-100, "triggered")])
def test_a_sharded_loss_meets_its_bug_only_with_padding(last, level, tmp_path):
    row = report(tmp_path, "-c", LOSS.format(last=last))["dtensor_cross_entropy_padded_mean"]
    assert row["level"] == level and "may have mattered" not in row["detail"]
