"""`autopatch impact` says `triggered` for a build that meets a bug, and for no healthy one."""

import inspect
import json
import os
import subprocess
import sys

import pytest
from embed.toolchain import need

cpp = pytest.importorskip("tvm_ffi.cpp")

PROGRAM = r"""
import sys
from tvm_ffi.cpp import build_inline, load_inline

first = b".version 8.0\0"
second, output = (b".version 8.1", "demo.o") if sys.argv[1] == "faulty" else (first, "demo.so")
options = dict(cpp_sources="int one() { return 1; }", extra_cflags=["-O0"], build_directory=".")
for image in (first, second):
    load_inline("demo", functions="one", embed_cubin={"k": image}, **options)
build_inline("demo", functions="one", embed_cubin={"k": second}, output=output, **options)
"""


@pytest.mark.skipif(
    "output" not in inspect.signature(cpp.build_inline).parameters,
    reason="this tvm-ffi cannot build objects",
)
@pytest.mark.slow
def test_guards(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    need("ninja")

    def triggered(kind):
        impact = [sys.executable, "-m", "autopatch", "impact", "--output=report.json", "--"]
        subprocess.run([*impact, sys.executable, "-c", PROGRAM, kind], cwd=tmp_path, check=True)
        rows = json.loads((tmp_path / "report.json").read_text())["patches"]
        return {row["id"].removeprefix("tvm_ffi.") for row in rows if row["level"] == "triggered"}

    assert triggered("healthy") == set()
    assert triggered("faulty") == {
        "embed_cubin_tool",
        "object_output_drops_cubin",
        "stale_cubin_in_build_directory",
        "stale_cubin_on_second_load",
    }
