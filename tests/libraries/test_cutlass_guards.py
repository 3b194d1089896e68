"""`autopatch impact` says `triggered` for a trace that meets a bug, and for no healthy one."""

import json
import sys
from importlib.util import find_spec

import pytest
from libraries import cutlass_case_runner as runner

pytestmark = pytest.mark.skipif(find_spec("cutlass") is None, reason="needs nvidia-cutlass-dsl")


@pytest.mark.parametrize("kind", ["faulty", "healthy"])
def test_guards(tmp_path, kind):
    report = tmp_path / "report.json"
    impact = ["-m", "autopatch", "impact", "--observe", f"--output={report}", "--"]
    runner.python(*impact, sys.executable, "cutlass_guard_cases.py", kind)
    rows = json.loads(report.read_text())["patches"]
    rows = [row for row in rows if row["id"].startswith("cutlass.")]
    guarded = {row["id"] for row in rows if row["kind"] == "wrong-result"}
    triggered = {row["id"] for row in rows if row["level"] == "triggered"}
    assert len(guarded) >= 7
    assert triggered == (guarded if kind == "faulty" else set())
