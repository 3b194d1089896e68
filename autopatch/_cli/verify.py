"""`autopatch verify`: prove each patch on this machine."""

from __future__ import annotations

import collections
import os
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, TextIO

from .._catalogue import entries as catalogue
from .._inspect import survey
from .._inspect.verification import VERDICTS, Outcome, Runner, Trial, judge, would_be_applied
from .._select.record import Record
from .._select.settings import normalize
from . import terminal
from .common import end_like_ctrl_c, print_json, resolve, stdout_reserved
from .parser import Parser, add_jobs, completes_ids, positive

# Each process imports a large library, and may take a share of one GPU.
_MOST_JOBS = 8
Row = dict[str, Any]


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="autopatch verify",
        description="Run each reproducer in fresh processes, with its patch off and then on.",
    )
    completes_ids(
        parser.add_argument(
            "names", nargs="*", metavar="ID", help="patches, libraries or kinds (default all)"
        )
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_jobs(parser, _MOST_JOBS)
    parser.add_argument(
        "--timeout", type=positive, default=300, help="seconds for each process (default 300)"
    )
    options = parser.parse_intermixed_args(argv)

    with stdout_reserved():
        records = _records(options.names)
    absent = sorted({record.entry.library for record in records if record.state == "absent"})
    if not options.json:
        records = [record for record in records if record.state != "absent"]
    end_like_ctrl_c()
    stream = sys.stderr if options.json else sys.stdout
    rows = _run_all(records, Runner(options.timeout), options.jobs, stream)
    if options.json:
        print_json(python=sys.executable, patches=rows)
    elif rows:
        counts = collections.Counter(row["verdict"] for row in rows)
        print(
            "\n"
            + ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
        )
    elif not absent:
        print(
            f"Nothing to verify: none of {', '.join(catalogue.libraries())} is installed for"
            f" {sys.executable}."
        )
    for library in absent:
        print(f"{library} is not installed for {sys.executable}.", file=sys.stderr)
    return 1 if absent or any(row["verdict"] == "broken" for row in rows) else 0


def _records(names: list[str]) -> list[Record]:
    """Those of a library that is not installed only if it is named, and not by a glob or a kind."""
    entries = resolve(names) if names else catalogue.all_entries()
    ids = {entry.id for entry in entries}
    named = {normalize(name).partition(".")[0] for name in names}
    return [
        record
        for library in sorted({entry.library for entry in entries})
        for record in survey.selection_of(library).records
        if record.entry.id in ids and (record.state != "absent" or normalize(library) in named)
    ]


def _run_all(records: list[Record], runner: Runner, jobs: int, stream: TextIO) -> list[Row]:
    runs = [
        (record, reproducer, patched)
        for record in records
        if record.state != "absent"
        for reproducer in record.entry.reproducers()
        for patched in ((False, True) if would_be_applied(record) else (False,))
    ]
    unfinished = collections.Counter(record for record, _, _ in runs)
    outcomes: dict[tuple[Record, str, bool], Outcome] = {}
    rows: dict[Record, Row] = {}
    if runs:
        print(
            f"Processes of {sys.executable} to run: {len(runs)}, up to {jobs} at a time",
            file=sys.stderr,
        )
    progress = terminal.Progress(len(records), "patch", stream)

    def tell(record: Record) -> None:
        trials = [
            Trial(path, outcomes[record, path, False], outcomes.get((record, path, True)))
            for path in (record.entry.reproducers() if record in unfinished else ())
        ]
        rows[record] = _row(record, trials)
        progress.advance(record.entry.id, _lines(rows[record], stream))

    with ThreadPoolExecutor(jobs) as pool:
        try:
            futures = {pool.submit(runner.run, *run): run for run in runs}
            for record in records:
                if record not in unfinished:
                    tell(record)
            for future in as_completed(futures):
                record = futures[future][0]
                outcomes[futures[future]] = future.result()
                unfinished[record] -= 1
                if not unfinished[record]:
                    tell(record)
        finally:
            runner.stop()
            progress.close()
    return [rows[record] for record in records]


def _row(record: Record, trials: list[Trial]) -> Row:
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


def _lines(row: Row, stream: TextIO) -> str:
    first = f"{terminal.label(row['verdict'], 13, stream)}{row['id']}{' (opt-in)' * row['opt_in']}"
    # The reason for a bad verdict is worth a second line on a narrow screen.
    detail = terminal.fitted(row["detail"], 15) if row["verdict"] == "fixed" else row["detail"]
    return f"{first}\n{'':<15}{detail[:300]}" if detail else first
