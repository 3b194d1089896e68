"""Runs a file of CuTe DSL cases in one fresh process, and hands each outcome to pytest.

The cases need a process of their own: patches are chosen at import, and without a driver parts of
the library are stubbed. A case is a top-level function named `case_*` that asserts.
"""

import functools
import json
import os
import re
import subprocess
import sys
import traceback
from pathlib import Path
from unittest import SkipTest

HERE = Path(__file__).parent
SUPPORT = HERE.parent.parent / "patches" / "cutlass"


def names(script):
    return re.findall(r"^def case_(\w+)\(", (HERE / script).read_text(), re.MULTILINE)


def python(*args, **variables):
    """The last line that a script prints, as JSON. `variables` are its autopatch settings."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("AUTOPATCH_")}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(SUPPORT), env.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, *args], env={**env, **variables}, capture_output=True, text=True, cwd=HERE
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@functools.cache
def _outcomes(script, enable):
    return python(script, AUTOPATCH_ENABLE=enable, AUTOPATCH_STRICT="1")


def check(script, name, enable="cutlass"):
    verdict, detail = _outcomes(script, enable)[name]
    if verdict == "skipped":
        raise SkipTest(detail)
    assert verdict == "passed", detail


def needs(condition, what):
    if not condition:
        raise SkipTest(f"this release has no {what}")


def main(namespace):
    outcomes = {}
    for name in names(namespace["__file__"]):
        try:
            namespace[f"case_{name}"]()
            outcomes[name] = ("passed", "")
        except SkipTest as reason:
            outcomes[name] = ("skipped", str(reason))
        except Exception:
            outcomes[name] = ("failed", traceback.format_exc())
    print(json.dumps(outcomes))
