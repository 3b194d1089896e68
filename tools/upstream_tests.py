"""python -m tools.upstream_tests LIBRARY CLONE: the library's own tests, with patches off and on.

CLONE is a checkout of the library at the tag of the installed release. Only its tests are used:
they run against the installed library, with the interpreter that runs this command, which needs
pytest and whatever the tests import. `tools/upstream_suites/<library>.toml` says which tests:

    folder = "tests"                    the part of the clone that holds them
    [variables]                         environment variables for both runs
    [files]                             for each file in that folder, a `pytest -k` expression or ""

The first run has autopatch disabled. The second has every default patch, and those in `--enable`.
"""

from __future__ import annotations

import argparse
import collections
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .matrix.environments import read_toml

SUITES = Path(__file__).parent / "upstream_suites"

# By test: "passed", "skipped" or "failed".
Outcomes = dict[str, str]


def read_report(path: Path) -> Outcomes:
    outcomes = {}
    for case in ElementTree.parse(path).iter("testcase"):
        tags = {child.tag for child in case}
        outcome = (
            "failed"
            if tags & {"failure", "error"}
            else "skipped"
            if "skipped" in tags
            else "passed"
        )
        outcomes[f"{case.get('classname')}::{case.get('name')}"] = outcome
    return outcomes


def run_file(file: Path, selection: str, variables: dict[str, str]) -> Outcomes:
    """A process for each file, since test files change global settings as they are imported."""
    inherited = {key: text for key, text in os.environ.items() if not key.startswith("AUTOPATCH_")}
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.xml")
        options = ["-k", selection, f"--junitxml={report}", "-p", "no:cacheprovider"]
        done = subprocess.run(
            [sys.executable, "-m", "pytest", file.name, *options],
            env=inherited | {"PYTHONHASHSEED": "0"} | variables,
            cwd=file.parent,
            capture_output=True,
            text=True,
            check=False,
        )
        # Any other status means that pytest died, could not collect the file, or chose no test.
        if done.returncode not in (0, 1) or not report.exists():
            print(done.stdout[-2000:], done.stderr[-2000:], file=sys.stderr)
            return {file.name: "did not run"}
        return read_report(report)


def changes(off: Outcomes, on: Outcomes) -> list[str]:
    return [
        f"{test}: {off.get(test, 'missing')} off, {on.get(test, 'missing')} on"
        for test in off | on
        if off.get(test) != on.get(test)
    ]


def summary(outcomes: Outcomes) -> str:
    counts = collections.Counter(outcomes.values())
    return ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items()))


def compare(suite: dict[str, Any], clone: Path, files: list[str], enable: str) -> int:
    """The exit status: 1 if an outcome changed, and 2 if a file did not run or nothing passed."""
    off: Outcomes = {}
    on: Outcomes = {}
    variables = suite.get("variables", {})
    with tempfile.TemporaryDirectory() as scratch:
        # In the clone, the tests would import its source instead of the installed library.
        tests = Path(shutil.copytree(clone / suite["folder"], Path(scratch, "tests")))
        for name in files:
            file, selection = tests / name, suite["files"][name]
            before = run_file(file, selection, variables | {"AUTOPATCH_DISABLE": "1"})
            # Under strict, a patch that cannot be applied fails the run instead of dropping out.
            switches = {"AUTOPATCH_ENABLE": enable, "AUTOPATCH_STRICT": "1"}
            after = run_file(file, selection, variables | switches)
            print(f"{name}: off {summary(before)}; on {summary(after)}", flush=True)
            off |= before
            on |= after
    changed = changes(off, on)
    print(*changed, f"off: {summary(off)}\non: {summary(on)}\n{len(changed)} changed", sep="\n")
    if changed:
        return 1
    return 2 if "did not run" in off.values() or "passed" not in off.values() else 0


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.upstream_tests",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("library", choices=sorted(path.stem for path in SUITES.glob("*.toml")))
    parser.add_argument("clone", type=Path)
    parser.add_argument("--file", nargs="+", action="extend", help="only these files of the suite")
    parser.add_argument("--enable", default="", help="opt-in patches, as in AUTOPATCH_ENABLE")
    options = parser.parse_args()
    suite: dict[str, Any] = read_toml(SUITES / f"{options.library}.toml")
    if not (options.clone / suite["folder"]).is_dir():
        parser.error(f"{options.clone} has no folder {suite['folder']}")
    if unknown := set(options.file or ()) - set(suite["files"]):
        parser.error(f"the suite has no file {', '.join(sorted(unknown))}")
    return compare(suite, options.clone, options.file or list(suite["files"]), options.enable)


if __name__ == "__main__":
    sys.exit(main())
