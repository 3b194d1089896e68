"""`autopatch verify`: prove each patch on this machine."""

from __future__ import annotations

import argparse
import collections
import math
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from .._base.usage import Parser
from .._catalogue import entries as catalogue
from .._inspect import survey
from .._inspect.verification import VERDICTS, Outcome, Runner, Trial, judge, would_be_applied
from .._select.record import Record
from .common import print_json, resolve, stdout_reserved

# Each process imports a large library, and may take a share of one GPU.
_MOST_JOBS = 8


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="autopatch verify",
        description="Run each reproducer in fresh processes, with its patch off and then on.",
    )
    parser.add_argument("names", nargs="*", metavar="ID", help="patches or libraries (default all)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--jobs", "-j", type=_positive, default=_default_jobs(), help="processes at once"
    )
    parser.add_argument(
        "--timeout", type=_positive, default=300, help="seconds for each process (default 300)"
    )
    options = parser.parse_intermixed_args(argv)

    with stdout_reserved():
        records = _records(options.names)
    # A scheduler's SIGTERM must not leave reproducers running in sessions of their own.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    trials = _run_all(records, Runner(options.timeout), math.ceil(options.jobs))
    rows = [_row(record, trials[record]) for record in records]
    if options.json:
        print_json(patches=rows)
    else:
        _print_rows(rows)
    return 1 if any(row["verdict"] == "broken" for row in rows) else 0


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass  # Refused below.
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")


def _default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(2, min(cores or 1, _MOST_JOBS))


def _records(names: list[str]) -> list[Record]:
    entries = resolve(names) if names else catalogue.all_entries()
    ids = {entry.id for entry in entries}
    return [
        record
        for library in sorted({entry.library for entry in entries})
        for record in survey.selection_of(library).records
        if record.entry.id in ids and (names or record.state != "absent")
    ]


def _run_all(records: list[Record], runner: Runner, jobs: int) -> dict[Record, list[Trial]]:
    runs = [
        (record, reproducer, patched)
        for record in records
        if record.state != "absent"
        for reproducer in record.entry.reproducers()
        for patched in ((False, True) if would_be_applied(record) else (False,))
    ]
    unfinished = collections.Counter(record for record, _, _ in runs)
    outcomes: dict[tuple[Record, str, bool], Outcome] = {}
    trials: dict[Record, list[Trial]] = collections.defaultdict(list)
    if runs:
        print(f"Processes to run: {len(runs)}, up to {jobs} at a time", file=sys.stderr)
    with ThreadPoolExecutor(jobs) as pool:
        try:
            futures = {pool.submit(runner.run, *run): run for run in runs}
            for future in as_completed(futures):
                record = futures[future][0]
                outcomes[futures[future]] = future.result()
                unfinished[record] -= 1
                if not unfinished[record]:
                    trials[record] = [
                        Trial(
                            path, outcomes[record, path, False], outcomes.get((record, path, True))
                        )
                        for path in record.entry.reproducers()
                    ]
                    print(f"[{len(trials)}/{len(unfinished)}] {record.entry.id}", file=sys.stderr)
        finally:
            runner.stop()
    return trials


def _row(record: Record, trials: list[Trial]) -> dict[str, Any]:
    verdict, detail = judge(record, trials)
    return {
        "id": record.entry.id,
        "verdict": verdict,
        "detail": detail,
        "opt_in": bool(record.declaration and record.declaration.opt_in),
        "reproducers": [
            {
                "file": os.path.basename(trial.reproducer),
                "off": trial.off.result,
                "on": trial.on and trial.on.result,
            }
            for trial in trials
        ],
    }


def _print_rows(rows: list[dict[str, Any]]) -> None:
    if not rows:
        print(f"Nothing to verify: none of {', '.join(catalogue.libraries())} is installed.")
        return
    for row in rows:
        print(f"{row['verdict']:<13}{row['id']}{' (opt-in)' if row['opt_in'] else ''}")
        if row["detail"]:
            print(f"{'':<15}{row['detail'][:300]}")
    counts = collections.Counter(row["verdict"] for row in rows)
    print(
        "\n" + ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    )
