"""python -m tools.matrix [LIBRARY ...]: measure each release, and compare with the patches."""

from __future__ import annotations

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ..upstream_tests import suite_of
from . import hashes, store, upstream
from .environments import HERE, ROOT, Environment, InstallError, environments, libraries
from .judgement import disagreements, is_after_the_fix, off_result

TIME_LIMIT = 600


class Run:
    """Commands in one environment."""

    def __init__(self, environment: Environment, tree: Path | None) -> None:
        self.environment = environment
        self.python = environment.prepare()
        self.variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("AUTOPATCH_", "PYTHON"))
        }
        self.variables["PATH"] = f"{self.python.parent}{os.pathsep}{os.environ['PATH']}"
        if tree:
            self.variables["PYTHONPATH"] = str(tree.resolve())
        folders = [self.variables.get("PYTHONPATH"), str(ROOT / "patches" / environment.library)]
        self.path = os.pathsep.join(filter(None, folders))

    def call(
        self, *arguments: str, time_limit: float | None = None, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.python, *arguments],
            env=self.variables | variables,
            cwd=self.environment.venv,
            capture_output=True,
            text=True,
            check=False,
            timeout=time_limit,
        )

    def ask(self, question: str, *rest: str) -> dict[str, Any]:
        library = self.environment.library
        with tempfile.NamedTemporaryFile("r") as output:
            done = self.call(
                *(str(HERE / "inside.py"), question, output.name, library, *rest),
                PYTHONPATH=self.path,
            )
            if done.returncode:
                raise InstallError(done.stderr.strip()[-500:])
            answer: dict[str, Any] = json.load(output)
        return answer

    def verify(self, names: list[str], jobs: int) -> list[dict[str, Any]]:
        ids = [f"{self.environment.library}.{name}" for name in names]
        done = self.call("-m", "autopatch", "verify", "--json", f"--jobs={jobs}", *ids)
        if not done.stdout:
            raise InstallError(done.stderr.strip()[-500:])
        rows: list[dict[str, Any]] = json.loads(done.stdout)["patches"]
        return rows

    def passes_with_the_patch(self, name: str) -> bool:
        library = self.environment.library
        reproducers = sorted((ROOT / "patches" / library / name).glob("reproduce*.py"))
        try:
            return all(
                self.call(
                    str(path),
                    time_limit=TIME_LIMIT,
                    PYTHONPATH=self.path,
                    AUTOPATCH_ENABLE=f"{library}.{name}",
                ).returncode
                == 0
                for path in reproducers
            )
        except subprocess.TimeoutExpired:
            return False


def measure(run: Run, declared: dict[str, Any], options: argparse.Namespace) -> None:
    """Run what has no current result, and store it."""
    library, name = run.environment.library, run.environment.name
    stored = {} if options.fresh else store.load(library).get(name, {})
    codes = {patch: hashes.of_patch(ROOT / "patches" / library / patch) for patch in declared}
    rows = {}
    for patch, fields in declared.items():
        row = _brought_up_to_date(run, patch, stored.get(patch, {}), codes[patch], fields)
        if row:
            rows[patch] = row
    stale = [patch for patch in declared if patch not in rows]
    for verified in run.verify(stale, options.jobs) if stale else []:
        patch = verified["id"].partition(".")[2]
        row = rows[patch] = {
            "reproducer": codes[patch]["reproducer"],
            "fix": codes[patch]["fix"],
            "selected": declared[patch]["selected"],
            "off": off_result(verified["reproducers"]),
            "verdict": verified["verdict"],
        }
        if verified["verdict"] not in ("fixed", "not-affected"):
            row["detail"] = _portable(verified["detail"])
    store.save(library, name, rows)

    unprobed = [
        patch
        for patch, fields in declared.items()
        if fields["has_probe"] and rows[patch].get("probed") != codes[patch]["probed"]
    ]
    if unprobed:
        answers = run.ask("probed", run.environment.prelude)
        for patch in unprobed:
            rows[patch] |= {"probe": _portable(answers[patch]), "probed": codes[patch]["probed"]}
        store.save(library, name, rows)


def _brought_up_to_date(
    run: Run, patch: str, row: dict[str, Any], code: dict[str, str], fields: dict[str, Any]
) -> dict[str, Any] | None:
    """A stored result for today's code, if that takes no run with the patch off."""
    if row.get("reproducer") != code["reproducer"]:
        return None
    selected = fields["selected"]
    kept = (
        ("reproducer", "off", "probe", "probed") if fields["has_probe"] else ("reproducer", "off")
    )
    current = {key: row[key] for key in kept if key in row}
    current |= {"fix": code["fix"], "selected": selected}
    if row["off"] == "shows" and not selected:
        return None
    if row["fix"] == code["fix"] and row["selected"] == selected and row["verdict"] != "broken":
        return current | {key: row[key] for key in ("verdict", "detail") if key in row}
    if row["off"] == "cannot-tell" or (selected and not run.passes_with_the_patch(patch)):
        return None
    return current | {"verdict": "fixed" if row["off"] == "shows" else "not-affected"}


def _portable(text: str) -> str:
    """Shortened, and without this machine's folders."""
    words = [os.path.basename(word) if word.count("/") > 1 else word for word in text.split()]
    return " ".join(words)[:200]


def check(environment: Environment, options: argparse.Namespace) -> list[str]:
    label = f"{environment.library} {environment.name}"
    tree = None
    if environment.tree_source is not None:
        tree = options.trees and options.trees / environment.name / environment.tree_source
        if not (tree and tree.is_dir()):
            print(f"{label}: skipped, it needs a git tree under --trees")
            return []
    run = Run(environment, tree)
    declared = {
        patch: fields
        for patch, fields in run.ask("declared").items()
        if all(patch in only for only in (options.patch, environment.only_patches) if only)
    }
    if not declared:
        return []
    measure(run, declared, options)
    results = store.load(environment.library)
    seen = results.get(environment.name, {})
    counts = collections.Counter(seen[patch]["verdict"] for patch in declared)
    print(
        f"{label}: {', '.join(f'{count} {verdict}' for verdict, count in sorted(counts.items()))}"
    )
    return [
        f"{label}: {patch}: {problem}"
        for patch, fields in declared.items()
        for problem in disagreements(
            seen[patch],
            fields,
            environment.is_variant,
            is_after_the_fix(environment, patch, results),
        )
    ]


def check_upstream_tests(environment: Environment, options: argparse.Namespace) -> list[str]:
    label, suite = f"{environment.library} {environment.name}", suite_of(environment.library)
    if not suite or environment.name not in suite.releases:
        return []
    if options.sources:
        upstream.measure(environment, suite, options.sources.resolve(), options.fresh)
    elif upstream.stale_files(environment, suite):
        print(f"{label}: upstream's tests skipped, they need --sources")
        return []
    rows = upstream.load(environment.library)[environment.name]
    print(f"{label}: upstream's tests: {upstream.summary(rows)}")
    return [f"{label}: {problem}" for problem in upstream.disagreements(suite, rows)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.matrix", description=__doc__)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help="default: all")
    parser.add_argument("--release", nargs="+", action="extend", help="only these environments")
    parser.add_argument("--patch", nargs="+", action="extend", help="only these patch names")
    parser.add_argument("--trees", type=Path, help="a folder of git trees, named as the variants")
    parser.add_argument(
        "--sources",
        type=Path,
        help="for upstream's own tests: a folder of git repositories named LIBRARY,"
        " or of source folders named LIBRARY-RELEASE",
    )
    parser.add_argument("--fresh", action="store_true", help="reuse no stored result")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes at once")
    options = parser.parse_args()
    if unknown := set(options.libraries) - set(libraries()):
        parser.error(f"no releases are listed for {', '.join(unknown)}")
    chosen = [
        environment
        for library in options.libraries or libraries()
        for environment in environments(library)
        if not options.release or environment.name in options.release
    ]
    if unknown := set(options.release or ()) - {environment.name for environment in chosen}:
        parser.error(f"no environment is named {', '.join(unknown)}")
    known = {name for each in chosen for name in store.patch_names(each.library)}
    if unknown := set(options.patch or ()) - known:
        parser.error(f"no patch is named {', '.join(unknown)}")

    problems = 0
    for environment in chosen:
        found = []
        try:
            found += check(environment, options)
            found += check_upstream_tests(environment, options)
        except InstallError as error:
            found.append(f"{environment.library} {environment.name}: cannot run: {error}")
        problems += len(found)
        for problem in found:
            print(f"DISAGREES {problem}", flush=True)
    print(f"{problems} disagreements")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
