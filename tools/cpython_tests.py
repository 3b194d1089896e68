"""Run CPython's own import tests with and without the hook, and list each difference.

    VENV/bin/python tools/cpython_tests.py

The venv needs autopatch and CPython's `test` package. A third run has a patch that waits for every
`__init__.py`, so that imports go through autopatch's search and loader, and not only past them.
"""

from __future__ import annotations

import collections
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

SUITES = [
    f"test_{name}" for name in ("importlib", "import", "pkgutil", "runpy", "zipimport", "site")
]
# `test` is the package that holds the suites, so the engine is loaded before any of them runs.
WATCH_EVERYTHING = """
from autopatch import Patch
patch = Patch(kind="compat", affects="", trust_version=False)
patch.probe(lambda module: True)
patch.after_file("__init__.py")(lambda module: None)
"""


def outcomes(scratch: Path, **variables: str) -> dict[str, str]:
    report = scratch / "report.xml"
    report.unlink(missing_ok=True)
    command = [sys.executable, "-m", "test", "--junit-xml", str(report), *SUITES]
    environment = {name: value for name, value in os.environ.items() if name[:6] != "PYTHON"}
    done = subprocess.run(command, env=environment | variables, cwd=scratch, capture_output=True)
    found = {
        str(case.get("name")): next(
            (child.tag for child in case if child.tag in ("error", "failure", "skipped")), "passed"
        )
        for case in ElementTree.parse(report).iter("testcase")
    }
    # The runner notices a suite that leaves sys.meta_path and the like changed.
    altered = b"altered the execution environment" in done.stdout
    return found | ({"(the environment)": "altered"} if altered else {})


def main() -> int:
    differences = 0
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        patch = scratch / "catalogue/test/watch/patch.py"
        patch.parent.mkdir(parents=True)
        patch.write_text(WATCH_EVERYTHING, encoding="utf-8")
        subprocess.run(
            [sys.executable, "-c", "import autopatch; autopatch.require('test.watch')"],
            env=os.environ | {"AUTOPATCH_PATH": str(scratch / "catalogue")},
            cwd=scratch,
            check=True,
        )
        off = outcomes(scratch, AUTOPATCH_DISABLE="1")
        print(f"without the hook: {dict(collections.Counter(off.values()))}")
        for label, path in (("with the hook", ""), ("engine loaded", str(scratch / "catalogue"))):
            on = outcomes(scratch, AUTOPATCH_PATH=path)
            print(f"{label}: {dict(collections.Counter(on.values()))}")
            for name in sorted(off.keys() | on.keys()):
                if off.get(name) != on.get(name):
                    print(f"  {name}: {off.get(name)} -> {on.get(name)}")
                    differences += 1
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
