"""python -m tools.resume DRIVER: does a resumed run equal an unbroken one, with patches off and on?

It runs with the interpreter that runs this command, which needs the driver's framework. It lists
each run that differs on stderr, prints a table, and exits 1 if a run differs with the patches on.
"""

from __future__ import annotations

import argparse
import contextlib
import gc
import importlib
import importlib.metadata
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from ..upstream_tests import OFF, ON
from . import plan
from .table import Outcome, table

HERE = Path(__file__).parent
DRIVERS = sorted(path.stem for path in HERE.glob("drivers/[!_]*.py"))


def sweep_here(options: argparse.Namespace) -> tuple[str, list[Outcome]]:
    """The versions, and the outcomes."""
    from . import sweep

    driver = importlib.import_module(f"{__package__}.drivers.{options.driver}")
    if unknown := set(options.data or ()) - set(driver.DATA):
        sys.exit(
            f"{options.driver} has no data {', '.join(unknown)}, only {', '.join(driver.DATA)}"
        )
    gc.freeze()  # A collection in a fork would otherwise copy every page of the framework.
    data = options.data or driver.DATA
    setups = plan.setups(data, options.workers, options.accumulation, options.ranks)
    outcomes = []
    for outcome in sweep.outcomes(driver.train, setups):
        outcomes.append(outcome)
        if not outcome.is_equal:
            side = "off" if os.environ.get("AUTOPATCH_DISABLE") else "on"
            print(f"{side}: {outcome}", file=sys.stderr)
    versions = (f"{name} {importlib.metadata.version(name)}" for name in driver.DISTRIBUTIONS)
    return ", ".join(versions), outcomes


def sweep_in_a_new_process(switches: dict[str, str]) -> tuple[str, list[Outcome]]:
    variables = {key: text for key, text in os.environ.items() if not key.startswith("AUTOPATCH_")}
    variables |= switches | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    with tempfile.NamedTemporaryFile() as output:
        command = [sys.executable, "-m", "tools.resume", *sys.argv[1:], "--into", output.name]
        if subprocess.run(command, env=variables, cwd=HERE.parent.parent, check=False).returncode:
            sys.exit(2)
        found: tuple[str, list[Outcome]] = pickle.load(output)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.resume", description=__doc__)
    parser.add_argument("driver", choices=DRIVERS)
    parser.add_argument("--data", nargs="+", help="only these kinds of the driver's data")
    for name, values in [
        ("--workers", plan.WORKERS),
        ("--accumulation", plan.ACCUMULATION),
        ("--ranks", plan.RANKS),
    ]:
        parser.add_argument(name, nargs="+", type=int, choices=values, default=values)
    parser.add_argument("--into", type=Path, help="sweep once, here, and pickle the outcomes")
    options = parser.parse_args()
    if options.into:
        with contextlib.redirect_stdout(None):  # Frameworks print their progress.
            options.into.write_bytes(pickle.dumps(sweep_here(options)))
        return 0
    _, off = sweep_in_a_new_process(OFF)
    versions, on = sweep_in_a_new_process(ON)
    print(f"{versions}\n\n{table(off, on)}")
    return 0 if all(each.is_equal for each in on) else 1


if __name__ == "__main__":
    sys.exit(main())
