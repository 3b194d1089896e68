"""A library's own tests in the matrix, with the results in `upstream/<library>.json`.

`tools.upstream_tests` describes the suites. The folder of sources holds, for each library, either a
folder `<library>-<release>` with the source of each release, or a git repository `<library>`.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autopatch import write_atomically

from .. import upstream_tests
from ..upstream_tests import Outcomes, Suite
from . import hashes, store
from .environments import HERE, ROOT, Environment, InstallError

RESULTS = HERE / "upstream"

# By test file: the counts `off` and `on`, the `harmed` tests, and the hash `measured`.
Rows = dict[str, dict[str, Any]]


def load(library: str) -> dict[str, Rows]:
    """By release."""
    path = RESULTS / f"{library}.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _save(environment: Environment, rows: Rows) -> None:
    results = load(environment.library) | {environment.name: rows}
    RESULTS.mkdir(exist_ok=True)
    write_atomically(RESULTS / f"{environment.library}.json", store.as_text(results).encode())


def _digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:8]


def _hash_of_the_tests(suite: Suite, file: str) -> str:
    return _digest(file, suite.files[file], suite.variables, suite.also, suite.install)


def _hashes_of_the_results(library: str, suite: Suite) -> dict[str, str]:
    """A result depends on every fix of the library, since a test may reach any of them."""
    folders = [ROOT / "patches" / library / name for name in store.patch_names(library)]
    fixes = [hashes.of_patch(folder)["fix"] for folder in folders]
    return {file: _digest(_hash_of_the_tests(suite, file), fixes) for file in suite.files}


def stale_files(environment: Environment, suite: Suite) -> list[str]:
    rows = load(environment.library).get(environment.name, {})
    current = _hashes_of_the_results(environment.library, suite)
    return [file for file in suite.files if rows.get(file, {}).get("measured") != current[file]]


@contextlib.contextmanager
def _tests_of(environment: Environment, suite: Suite, sources: Path) -> Iterator[Path]:
    folder = sources / f"{environment.library}-{environment.name}"
    if folder.is_dir():
        with upstream_tests.copied_tests(suite, folder) as root:
            yield root
        return
    repository, tag = sources / environment.library, suite.tag.format(release=environment.name)
    with tempfile.TemporaryDirectory() as scratch:
        archive, root = Path(scratch, "tests.tar"), Path(scratch, "source")
        command = ["git", "-C", str(repository), "archive", f"--output={archive}", tag]
        done = subprocess.run(
            [*command, suite.folder, *suite.also], capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise InstallError(f"there is no {folder}, and git says: {done.stderr.strip()}")
        shutil.unpack_archive(archive, root, filter="data")
        yield root


def measure(environment: Environment, suite: Suite, sources: Path, fresh: bool) -> None:
    """Run the files that have no current result, and store what they give."""
    files = list(suite.files) if fresh else stale_files(environment, suite)
    if not files:
        return
    python = environment.prepare_with(suite.install)
    current = _hashes_of_the_results(environment.library, suite)
    stored = load(environment.library).get(environment.name, {})
    rows = {file: stored[file] for file in suite.files if file in stored}
    with _tests_of(environment, suite, sources) as root:
        for file in files:
            # No patch changes the run without patches, so the environment keeps its outcomes.
            kept = environment.venv / f"upstream-{_hash_of_the_tests(suite, file)}.json"
            if kept.exists() and not fresh:
                off: Outcomes = json.loads(kept.read_bytes())
            else:
                off = upstream_tests.run_file(python, root, suite, file, upstream_tests.OFF)
                if upstream_tests.DID_NOT_RUN in off.values():
                    raise InstallError(f"{file} does not run, even without the patches")
                write_atomically(kept, json.dumps(off).encode())
            on = upstream_tests.run_file(python, root, suite, file, upstream_tests.ON)
            rows[file] = {
                "off": upstream_tests.counted(off),
                "on": upstream_tests.counted(on),
                "harmed": upstream_tests.harmed(off, on),
                "measured": current[file],
            }
            _save(environment, rows)


def summary(rows: Rows) -> str:
    def total(side: str) -> str:
        outcomes = sorted({outcome for row in rows.values() for outcome in row[side]})
        return upstream_tests.summary(
            {each: sum(row[side].get(each, 0) for row in rows.values()) for each in outcomes}
        )

    return f"off {total('off')}; on {total('on')}"


def disagreements(suite: Suite, rows: Rows) -> list[str]:
    harmed = suite.unexcused(test for row in rows.values() for test in row["harmed"])
    found = [f"the patches break upstream's {test}" for test in harmed]
    if not any(row["off"].get("passed") for row in rows.values()):
        found.append("none of upstream's tests passes without the patches")
    return found
