"""python -m tools.upstream_tests LIBRARY SOURCE: the library's own tests, with patches off and on.

SOURCE is a folder with the source of the installed release. Only its tests are used: they run
against the installed library, with the interpreter that runs this command, which needs pytest and
whatever the tests import. `python -m tools.matrix --sources DIR` does the same on several releases,
and stores the results. `tools/upstream_suites/<library>.toml` says which tests:

    folder = "tests"            the part of the source that holds them
    also = ["conftest.py"]      other files and folders of the source that they need
    releases = ["0.6.2"]        the matrix's environments in which they run
    tag = "v{release}"          how a git repository names a release
    install = ["pytest"]        what the matrix installs for them
    [variables]                 environment variables for both runs
    [files]                     for each file in the folder, a `pytest -k` expression or ""
    [asserts_the_bug]           for each test that may fail with the patches, the reason;
                                a key is a pattern such as "linalg_test.py::*::testRank*"

The first run has autopatch disabled. The second has every default patch, and those in `--enable`.
"""

from __future__ import annotations

import argparse
import collections
import contextlib
import fnmatch
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from .matrix.environments import read_toml

SUITES = Path(__file__).parent / "upstream_suites"
SECONDS_FOR_A_FILE = 3600
DID_NOT_RUN = "did not run"
OFF = {"AUTOPATCH_DISABLE": "1"}
# Under strict, a patch that cannot be applied fails the run instead of dropping out.
ON = {"AUTOPATCH_STRICT": "1"}

# By "file::class::test": "passed", "skipped" or "failed". A file on which pytest died has one entry
# instead, DID_NOT_RUN.
Outcomes = dict[str, str]


@dataclass(frozen=True)
class Suite:
    folder: str
    files: dict[str, str]
    also: list[str] = field(default_factory=list)
    releases: list[str] = field(default_factory=list)
    tag: str = "v{release}"
    install: list[str] = field(default_factory=lambda: ["pytest"])
    variables: dict[str, str] = field(default_factory=dict)
    asserts_the_bug: dict[str, str] = field(default_factory=dict)

    def unexcused(self, tests: Iterable[str]) -> list[str]:
        """Those of these tests that are not known to assert a bug."""
        return [
            test
            for test in tests
            if not any(fnmatch.fnmatchcase(test, pattern) for pattern in self.asserts_the_bug)
        ]


def suite_of(library: str) -> Suite | None:
    fields: dict[str, Any] = read_toml(SUITES / f"{library}.toml")
    return Suite(**fields) if fields else None


@contextlib.contextmanager
def copied_tests(suite: Suite, source: Path) -> Iterator[Path]:
    """Inside the source, the tests would import it instead of the installed library."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in (suite.folder, *suite.also):
            copy = Path(scratch, name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (source / name).is_dir() else shutil.copy)(source / name, copy)
        yield Path(scratch)


def read_report(path: Path, file: str) -> Outcomes:
    outcomes: Outcomes = {}
    for case in ElementTree.parse(path).iter("testcase"):
        tags = {child.tag for child in case}
        test = f"{file}::{case.get('classname', '').rpartition('.')[2]}::{case.get('name')}"
        if tags & {"failure", "error"}:
            outcomes[test] = "failed"
        else:
            outcomes.setdefault(test, "skipped" if "skipped" in tags else "passed")
    return outcomes


def run_file(
    python: str | Path, root: Path, suite: Suite, file: str, variables: Mapping[str, str]
) -> Outcomes:
    """Each file gets a process, since test files change global settings as they are imported.

    The result is empty if this release lacks the file, or every test that the suite chooses in it.
    """
    path = Path(suite.folder, file)
    if not (root / path).exists():
        return {}
    inherited = {key: text for key, text in os.environ.items() if not key.startswith("AUTOPATCH_")}
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.xml")
        options = ["-k", suite.files[file], f"--junitxml={report}", "-p", "no:cacheprovider"]
        try:
            done = subprocess.run(
                [python, "-m", "pytest", path, *options],
                env={**inherited, "PYTHONHASHSEED": "0", **suite.variables, **variables},
                cwd=root,
                capture_output=True,
                text=True,
                check=False,
                timeout=SECONDS_FOR_A_FILE,
            )
        except subprocess.TimeoutExpired:
            print(f"{file} took more than {SECONDS_FOR_A_FILE} s", file=sys.stderr)
            return {file: DID_NOT_RUN}
        # pytest exits with 1 if a test failed, and with 5 if it chose none.
        if done.returncode not in (0, 1, 5) or not report.exists():
            print(done.stdout[-2000:], done.stderr[-2000:], file=sys.stderr)
            return {file: DID_NOT_RUN}
        return read_report(report, file)


def harmed(off: Outcomes, on: Outcomes) -> list[str]:
    """The tests that fail only with the patches, or that pass only without them."""
    return [
        test
        for test in off | on
        if off.get(test) != on.get(test)
        and (off.get(test) == "passed" or on.get(test) in ("failed", DID_NOT_RUN))
    ]


def counted(outcomes: Outcomes) -> dict[str, int]:
    return dict(sorted(collections.Counter(outcomes.values()).items()))


def summary(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.items()) or "no tests"


def compare(suite: Suite, source: Path, files: list[str], enable: str) -> int:
    """The exit status: 1 if a test was harmed, and 2 if a file did not run or nothing passed."""
    off: Outcomes = {}
    on: Outcomes = {}
    with copied_tests(suite, source) as root:
        for file in files:
            before = run_file(sys.executable, root, suite, file, OFF)
            after = run_file(sys.executable, root, suite, file, ON | {"AUTOPATCH_ENABLE": enable})
            print(f"{file}: off {summary(counted(before))}; on {summary(counted(after))}")
            off |= before
            on |= after
    problems = suite.unexcused(harmed(off, on))
    for test in harmed(off, on):
        excuse = "" if test in problems else " (it asserts the bug)"
        print(f"{test}: {off.get(test, 'missing')} off, {on.get(test, 'missing')} on{excuse}")
    print(f"off: {summary(counted(off))}\non: {summary(counted(on))}\n{len(problems)} harmed")
    if problems:
        return 1
    return 2 if DID_NOT_RUN in off.values() or "passed" not in off.values() else 0


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.upstream_tests",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("library", choices=sorted(path.stem for path in SUITES.glob("*.toml")))
    parser.add_argument("source", type=Path)
    parser.add_argument("--file", nargs="+", action="extend", help="only these files of the suite")
    parser.add_argument("--enable", default="", help="opt-in patches, as in AUTOPATCH_ENABLE")
    options = parser.parse_args()
    suite = suite_of(options.library)
    assert suite
    for name in (suite.folder, *suite.also):
        if not (options.source / name).exists():
            parser.error(f"{options.source} has no {name}")
    if unknown := set(options.file or ()) - set(suite.files):
        parser.error(f"the suite has no file {', '.join(sorted(unknown))}")
    return compare(suite, options.source, options.file or list(suite.files), options.enable)


if __name__ == "__main__":
    sys.exit(main())
