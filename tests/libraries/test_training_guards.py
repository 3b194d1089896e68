"""`autopatch impact` says `triggered` for each reproducer, and not for a plain training run."""

import importlib.util
import json
import subprocess
import sys

import pytest

from tools.matrix.environments import ROOT

pytestmark = pytest.mark.slow

REPRODUCERS = """
import runpy
for path in sorted(folder.glob("*/reproduce.py")):
    assert not runpy.run_path(str(path))["find_fault"](), path
"""
LIGHTNING = "from reproduce_support import job, loader; job(loader, max_epochs=2)"
PLAIN = {
    "lightning": LIGHTNING,
    "pytorch_lightning": LIGHTNING,
    "diffusers": """
from diffusers import DDIMScheduler, DDPMScheduler
DDIMScheduler.from_config(DDPMScheduler(timestep_spacing="trailing").config).set_timesteps(50)
""",
    "optax": """
import jax.numpy as jnp, optax
rule, params = optax.MultiSteps(optax.adamw(optax.cosine_onecycle_schedule(9, 1.0)), 2), jnp.ones(2)
rule.update(params, rule.init(params), params)
""",
}


@pytest.fixture(params=PLAIN)
def library(request):
    for name in [request.param, *(["torchdata"] if "lightning" in request.param else [])]:
        if not importlib.util.find_spec(name):
            pytest.skip(f"{name} is not installed")
    return request.param


def levels(tmp_path, library, code):
    """By id, for the wrong-result patches that are in force."""
    report = tmp_path / "report.json"
    start = "import pathlib, sys; folder = pathlib.Path(sys.argv[1]); sys.path[:0] = sys.argv[1:]\n"
    command = [sys.executable, "-m", "autopatch", "impact", "--output", report, "--"]
    command += [sys.executable, "-c", start + code, ROOT / "patches" / library]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    return {
        row["id"]: row["level"]
        for row in json.loads(report.read_text())["patches"]
        if row["kind"] == "wrong-result" and row["id"].startswith(f"{library}.")
    }


def test_each_reproducer_triggers_its_patch(tmp_path, library):
    seen = levels(tmp_path, library, REPRODUCERS)
    assert seen == dict.fromkeys(seen, "triggered") != {}


def test_a_plain_run_triggers_nothing(tmp_path, library):
    seen = levels(tmp_path, library, PLAIN[library])
    assert seen and set(seen.values()) <= {"reached", "not-reached"}, seen
