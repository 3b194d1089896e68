"""How often `autopatch fix` mends a real bug, given nothing but the failing command.

    python -m benchmarks.fix RESULTS [NAME ...]

NAME is a case or an environment of fix_cases/cases.toml. The environments are built like those of
the release matrix. Each script runs without its docstring, which would name the cause, and with
the built-in patches off. RESULTS is a folder outside the project. It gets each case's log, diff and
JSON, and a case that has its JSON there is not run again unless it is named. Read each diff beside
upstream's fix: only a reader can tell one that passes for a wrong reason. A case is a miss once 20
groups of changes have failed.

Exits 1 unless 4 in 5 are mended, with a median of at most 15 runs and 20 changed lines.
"""

from __future__ import annotations

import ast
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from tools.matrix.environments import ROOT, Environment, read_toml

CASES = ROOT / "benchmarks/fix_cases"
MOST_ATTEMPTS = 20  # A limit of time would make the result depend on the machine.


def script_of(name: str) -> str:
    path = next(CASES.glob(f"reproduce_{name}.py"), None)
    text = (path or next(ROOT.glob(f"patches/*/{name}/reproduce.py"))).read_text("utf-8")
    return "\n".join(text.split("\n")[ast.parse(text).body[0].end_lineno :])


def run(python: Path, name: str, results: Path) -> None:
    command = [str(python), "-m", "autopatch", "fix", "--json", "--max-minutes=60"]
    command += ["--", "python", "repro.py"]
    with tempfile.TemporaryDirectory() as project, open(results / f"{name}.log", "w") as log:
        Path(project, "repro.py").write_text(script_of(name), "utf-8")
        started = time.monotonic()
        variables = os.environ | {"AUTOPATCH_DISABLE": "1", "JAX_PLATFORMS": "cpu"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        pipe, attempts = subprocess.PIPE, 0
        with subprocess.Popen(
            command, cwd=project, env=variables, stdout=pipe, stderr=pipe, encoding="utf-8"
        ) as process:
            assert process.stdout and process.stderr
            for line in process.stderr:
                print(line, end="", file=log, flush=True)
                attempts += line.startswith("Trying ")
                if attempts > MOST_ATTEMPTS and line.startswith("Trying "):
                    process.terminate()
            result = json.loads(process.stdout.read() or "{}")
    result.setdefault("why_not", f"it was stopped after {attempts} attempts; see the log")
    result["seconds"] = round(time.monotonic() - started)
    (results / f"{name}.diff").write_text(result.get("diff") or "", "utf-8")
    (results / f"{name}.json").write_text(json.dumps(result), "utf-8")


def describe(result: dict[str, Any]) -> str:
    cost = f"{result.get('trials')} runs, {result['seconds']} s"
    if not result.get("folder"):
        return f"NOT MENDED ({cost}): {result['why_not']}"
    functions = ", ".join(result["functions"])
    return f"{result['library']} {result['release']}, {result['lines']} lines, {cost}: {functions}"


def meets_the_targets(label: str, results: list[dict[str, Any]]) -> bool:
    if not (mended := [each for each in results if each.get("folder")]):
        return False
    runs, lines = (statistics.median(each[key] for each in mended) for key in ("trials", "lines"))
    print(f"{label}: {len(mended)} of {len(results)}, median {runs:g} runs and {lines:g} lines")
    return 5 * len(mended) >= 4 * len(results) and runs <= 15 and lines <= 20


def main(folder: str, *wanted: str) -> int:
    results = Path(folder)
    results.mkdir(parents=True, exist_ok=True)
    found: dict[str, list[dict[str, Any]]] = {"known": [], "reported": []}
    table: Any = read_toml(CASES / "cases.toml")
    for key, group in table.items():
        install, conda = group.get("install", []), group.get("conda", [])
        for kind, name in [(each, name) for each in found for name in group.get(each, ())]:
            if wanted and not {key, name, kind} & {*wanted}:
                continue
            path = results / f"{name}.json"
            if name in wanted or not path.exists():
                run(Environment("fix", key, "3.11", install, conda=conda).prepare(), name, results)
            found[kind].append(json.loads(path.read_text("utf-8")))
            print(f"{name:42} {describe(found[kind][-1])}", flush=True)
    for kind, some in found.items():
        meets_the_targets(kind, some)
    return int(not meets_the_targets("all", found["known"] + found["reported"]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
