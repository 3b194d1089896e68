"""python -m tools.flag_gems_models RESULTS.jsonl: FlagGems against torch, on whole models.

Each model generates a few tokens and takes one training step, with torch's kernels and with
FlagGems'. Where they differ, the first operator that differs is named. It needs a GPU, FlagGems,
transformers, diffusers and torch 2.9 or later, and downloads nothing. Exits 1 unless all agree.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ..flag_gems_sweep.workers import Workers
from . import worker
from .architectures import ARCHITECTURES

PRECISIONS = "float32", "bfloat16"

Record = dict[str, Any]


class Sweep(Workers):
    """Fills in each record: its verdict or, in an audit, the operators that differ."""

    def __init__(self, records: list[Record], seconds: float, tune: bool, is_audit: bool) -> None:
        super().__init__(seconds, worker.serve, tune)
        self.tasks.extend(records)
        self.is_audit = is_audit

    def feed(self, connection: Connection) -> None:
        connection.recv()
        while self.tasks:
            record = self.tasks.popleft()
            connection.send((record["model"], record["precision"], self.is_audit))
            try:
                record |= self.receive(connection)
            except TimeoutError:
                return
            except (EOFError, ConnectionError):
                record |= {} if self.is_audit else {"verdict": "dies"}
                return
            if self.is_audit:
                return  # Some faults show only while a kernel is tuned, so each gets a new process.


def line(record: Record) -> str:
    text = f"{record['model']:12} {record['precision']:9} {record['verdict']:7}"
    if record.get("calls"):
        share = sum(record["by_torch"].values()) / record["calls"]
        text += f" {share:5.1%} of {record['calls']} calls go to torch"
    if record.get("why"):
        text += f"\n    {record['why']}"
    for fault in record.get("faults", [])[:1]:
        text += f"\n    first operator: {fault['operator']}({fault['call']}): {fault['why']}"
    return text


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.flag_gems_models", description=__doc__)
    parser.add_argument("results", type=Path, help="gets a JSON line for each model and precision")
    parser.add_argument("models", nargs="*", help=f"default: {' '.join(ARCHITECTURES)}")
    parser.add_argument("--precisions", nargs="+", default=PRECISIONS, choices=PRECISIONS)
    parser.add_argument("--no-audit", action="store_true", help="look for no faulty operator")
    parser.add_argument("--seconds", type=float, default=3600, help="stop after this long")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes at once")
    parser.add_argument("--tune", action="store_true", help="compile every tuner configuration")
    options = parser.parse_args()
    if unknown := set(options.models) - set(ARCHITECTURES):
        parser.error(f"no model is named {', '.join(sorted(unknown))}")

    records: list[Record] = [
        {"model": name, "precision": precision, "verdict": "not run"}
        for name in options.models or ARCHITECTURES
        for precision in options.precisions
    ]
    with options.results.open("w") as results:
        sweep = Sweep(records, options.seconds, options.tune, is_audit=False)
        sweep.run(min(options.jobs, len(records)))
        differing = [record for record in records if record["verdict"] in ("wrong", "raises")]
        if differing and not options.no_audit:
            audit = Sweep(differing, sweep.deadline - time.monotonic(), options.tune, is_audit=True)
            audit.run(min(options.jobs, len(differing)))
        results.writelines(f"{json.dumps(record)}\n" for record in records)
    print(*map(line, records), sep="\n")
    names = {record["model"] for record in records}
    failing = {record["model"] for record in records if record["verdict"] != "agrees"}
    print(f"{len(names - failing)} of {len(names)} models agree")
    return int(bool(failing))


if __name__ == "__main__":
    sys.exit(main())
