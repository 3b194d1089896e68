"""A team's diff of transformers, whose modules are lazy and whose paths are not all strings."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
from sandbox import write

pytestmark = pytest.mark.skipif(not find_spec("transformers"), reason="needs transformers")

EDITOR = """
import pathlib, sys
path = pathlib.Path(sys.argv[1])
path.write_text("#\\n" + path.read_text() + "OURS = 1\\n")
"""
PROGRAM = """
import autopatch, inspect, transformers
from transformers import Trainer
(row,) = (row for row in autopatch.status() if row["id"] == "transformers.ours")
print(transformers.trainer.OURS, "OURS" in inspect.getsource(transformers.trainer), row["state"])
"""


def test_it_is_in_force_and_nothing_warns(tmp_path):
    def python(*arguments):
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=variables,
            capture_output=True,
            text=True,
        )

    editor = f"{sys.executable} {write(tmp_path / 'editor.py', EDITOR)}"
    variables = os.environ | {"VISUAL": editor, "AUTOPATCH_PATH": str(tmp_path / "patches")}
    python("-m", "autopatch", "init", "patches").check_returncode()
    python("-m", "autopatch", "edit", "transformers.trainer", "--name", "ours").check_returncode()
    done = python("-c", PROGRAM)
    assert done.stdout == "1 True applied\n" and "autopatch" not in done.stderr.lower(), done.stderr
