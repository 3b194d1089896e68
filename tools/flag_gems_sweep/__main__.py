"""python -m tools.flag_gems_sweep RESULTS.jsonl: FlagGems against torch, on OpInfo samples.

It needs FlagGems and expecttest. Without a GPU the kernels run in Triton's interpreter, which is
slow and lacks bfloat16 and libdevice: name a few operators there. Exits 1 on a wrong result.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from multiprocessing.connection import Connection
from pathlib import Path

from . import cases, report, worker
from .workers import Workers


class Sweep(Workers):
    """A task is an operator, a dtype, and how many of its rows are done."""

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__(options.seconds, worker.serve, options.samples, options.tune)
        self.options = options
        self.records: list[report.Record] = []
        self.first_to_start = [True]

    def has_work(self) -> bool:
        return bool(self.first_to_start or self.tasks)

    def plan(self, known: list[str]) -> None:
        if self.first_to_start and self.first_to_start.pop():
            names = self.options.operators or known
            self.tasks.extend((name, dtype, 0) for dtype in self.options.dtypes for name in names)

    def feed(self, connection: Connection) -> None:
        self.plan(connection.recv())
        while self.tasks:
            name, dtype, done = task = self.tasks.popleft()
            row = {"op": name, "dtype": dtype}
            connection.send(task)
            try:
                while message := self.receive(connection):
                    row["form"], row["layout"] = message
                    self.records += [row | verdict for verdict in self.receive(connection)]
                    done += 1
            except TimeoutError:
                self.tasks.appendleft((name, dtype, done))
                return
            except (EOFError, ConnectionError):
                self.records.append(row | {"verdict": "dies"})
                self.tasks.appendleft((name, dtype, done + 1))
                return


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.flag_gems_sweep", description=__doc__)
    parser.add_argument("results", type=Path, help="gets one JSON line for each call")
    parser.add_argument("operators", nargs="*", help="OpInfo names; default: all that are replaced")
    parser.add_argument("--dtypes", nargs="+", default=cases.DTYPES, choices=cases.DTYPES)
    parser.add_argument("--samples", type=int, default=8, help="for each dtype, form and layout")
    parser.add_argument("--seconds", type=float, default=3600, help="stop after this long")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes at once")
    parser.add_argument("--tune", action="store_true", help="compile every tuner configuration")
    parser.add_argument("--against", type=Path, help="earlier results, to compare bits with")
    options = parser.parse_args()

    sweep = Sweep(options)
    sweep.run(options.jobs)
    options.results.write_text("".join(f"{json.dumps(record)}\n" for record in sweep.records))
    print(report.summary(sweep.records))
    if sweep.tasks:
        print(f"out of time, with {len(sweep.tasks)} pairs of an operator and a dtype to go")
    if options.against:
        before = [json.loads(line) for line in options.against.read_text().splitlines()]
        print(report.comparison(before, sweep.records))
    return int(any(record["verdict"] == "wrong" for record in sweep.records))


if __name__ == "__main__":
    sys.exit(main())
