"""A planted bug is `triggered` at its line, no other is, and counting changes no compilation."""

import importlib.util
import json
import subprocess
import sys

import pytest
from sandbox import ROOT, clean_environment

JOBS = ROOT / "tests/libraries/impact_jobs"


def needs(library):
    return pytest.mark.skipif(not importlib.util.find_spec(library), reason=f"needs {library}")


def run(folder, *command, flags=None, **variables):
    report = folder / "report.json"
    counting = [
        "-m",
        "autopatch",
        "impact",
        *(flags or ()),
        "--output",
        report,
        "--",
        sys.executable,
    ]
    done = subprocess.run(
        [sys.executable, *(() if flags is None else counting), *command],
        env=clean_environment() | variables,
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    rows = [] if flags is None else json.loads(report.read_text())["patches"]
    return done.stdout, {row["id"]: row for row in rows if row["level"] == "triggered"}


def planted_line(job):
    lines = job.read_text().splitlines()
    return f"{job}:{next(n for n, line in enumerate(lines, 1) if line.endswith('# planted'))}"


@needs("jax")
def test_a_jax_training_script(tmp_path):
    job = JOBS / "jax_job.py"
    output, triggered = run(tmp_path, job, "bug", flags=[])
    assert list(triggered) == ["jax.array_sum_ignores_initial"]
    assert triggered["jax.array_sum_ignores_initial"]["first"] == planted_line(job)
    assert output == run(tmp_path, job, "bug")[0] and "traces 1" in output
    assert run(tmp_path, job, flags=[])[1] == {}

    observed, triggered = run(tmp_path, job, "bug", flags=["--observe"])
    assert observed == run(tmp_path, job, "bug", AUTOPATCH_DISABLE="1")[0] != output
    assert list(triggered) == ["jax.array_sum_ignores_initial"]


@needs("torch")
@pytest.mark.slow
def test_a_two_rank_torch_job(tmp_path):
    job = JOBS / "torch_job.py"
    launch = ("-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", job)
    output, triggered = run(tmp_path, *launch, "bug", flags=[])
    assert list(triggered) == ["torch.kumaraswamy_mode"] and "graphs 1" in output
    assert triggered["torch.kumaraswamy_mode"]["first"] == planted_line(job)
    assert triggered["torch.kumaraswamy_mode"]["triggered"] == 2  # one trace on each rank
    assert run(tmp_path, *launch, flags=[])[1] == {}
