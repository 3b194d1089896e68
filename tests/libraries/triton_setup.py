"""Runs a Triton program from a file, as `triton.jit` needs, in a fresh process."""

import importlib.util
import json
import os
import subprocess
import sys
import textwrap

import pytest

from tools.matrix.environments import ROOT

if importlib.util.find_spec("triton") is None:
    pytest.skip("needs triton", allow_module_level=True)

CATALOGUE = ROOT / "patches" / "triton"
PRELUDE = """\
import json, os
import reproduce_kernels
from reproduce_kernels import compile_for_a_gpu, constant_stored_by
os.environ["TRITON_CACHE_DIR"] = {cache!r}
import triton
import triton.language as tl
"""


def run_program(folder, source, *launcher, **variables):
    """The last line that it prints, as JSON. Programs in one folder share a cache."""
    script = folder / "program.py"
    script.write_text(PRELUDE.format(cache=str(folder / "cache")) + textwrap.dedent(source))
    env = {name: value for name, value in os.environ.items() if not name.startswith("AUTOPATCH_")}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(CATALOGUE), env.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, *launcher, script], env=env | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1])
