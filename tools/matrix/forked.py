"""python -m tools.matrix.forked LIBRARY: the matrix's runs, for a library that is slow to import.

`verify` starts a process for each run, and most of that is the import. Here one process imports the
library with its patches disabled and one with them in force, and each reproducer runs in a fork. So
"off" means that all of the library's patches are off, where `verify` turns off only one. The
results are stored as the matrix's own; `python -m tools.matrix` then asks the probes and judges
them.
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from typing import Any

from . import hashes, store
from .__main__ import Run
from .environments import HERE, ROOT, InstallError, environments, read_toml
from .judgement import off_result


def _results(run: Run, names: list[str], **variables: str) -> dict[str, str]:
    """By patch, whether its reproducers show the bug."""
    if not names:
        return {}
    library = run.environment.library
    modules = read_toml(HERE / f"releases/{library}.toml").get("preload", library)
    folder = ROOT / "patches" / library
    scripts = {name: sorted(map(str, (folder / name).glob("reproduce*.py"))) for name in names}
    with tempfile.NamedTemporaryFile("r") as output:
        done = run.call(
            *(str(HERE / "fork_server.py"), output.name, str(modules)),
            *(script for each in scripts.values() for script in each),
            PYTHONPATH=run.path,
            time_limit=None,
            **variables,
        )
        if done.returncode:
            raise InstallError(done.stderr.strip()[-500:])
        outcomes = json.load(output)

    def result(script: str) -> dict[str, str]:
        status = outcomes[script][0]
        return {"off": "clean" if status == 0 else "shows" if status <= 1 else "cannot-tell"}

    return {name: off_result([result(script) for script in scripts[name]]) for name in names}


def _verdict(off: str, on: str | None) -> str:
    if off == "cannot-tell":
        return "broken" if on == "shows" else "cannot-tell"
    if on is None:
        return "unpatched" if off == "shows" else "not-affected"
    return "broken" if on != "clean" else "fixed" if off == "shows" else "not-affected"


def measure(run: Run, only: list[str] | None) -> dict[str, dict[str, Any]]:
    """Run what has no current result, and store it."""
    library, release = run.environment.library, run.environment.name
    stored = store.load(library).get(release, {})
    rows: dict[str, dict[str, Any]] = {}
    for name, fields in run.ask("declared").items():
        code, old = hashes.of_patch(ROOT / "patches" / library / name), stored.get(name, {})
        row = {key: code[key] for key in ("reproducer", "fix")} | {"selected": fields["selected"]}
        is_current = row.items() <= old.items() and old["verdict"] != "broken"
        if not is_current and (not only or name in only):
            has_off = old.get("reproducer") == code["reproducer"]
            rows[name] = row | ({"off": old["off"]} if has_off else {})

    unknown = [name for name, row in rows.items() if "off" not in row]
    for name, off in _results(run, unknown, AUTOPATCH_DISABLE=library).items():
        rows[name]["off"] = off
    selected = [name for name, row in rows.items() if row["selected"]]
    # Opt-in patches get a process of their own, so that they cannot help the others to pass.
    listed = json.loads(run.call("-m", "autopatch", "list", "--json").stdout)["patches"]
    opt_in = {each["id"] for each in listed if each["opt_in"]}
    chosen = [name for name in selected if f"{library}.{name}" in opt_in]
    on = _results(run, [name for name in selected if name not in chosen])
    on |= _results(run, chosen, AUTOPATCH_ENABLE=",".join(f"{library}.{name}" for name in chosen))
    for name, row in rows.items():
        row["verdict"] = _verdict(row["off"], on.get(name))
    store.save(library, release, rows)
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.matrix.forked", description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--release", nargs="+", action="extend", help="only these environments")
    parser.add_argument("--patch", nargs="+", action="extend", help="only these patch names")
    options = parser.parse_args()
    problems = 0
    for environment in environments(options.library):
        if not options.release or environment.name in options.release:
            rows = measure(Run(environment, None), options.patch)
            bad = [name for name, row in rows.items() if row["verdict"] in ("broken", "unpatched")]
            problems += len(bad)
            print(f"{environment.name}: {len(rows)} measured; not fixed: {bad}", flush=True)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
