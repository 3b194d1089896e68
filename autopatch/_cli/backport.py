"""`autopatch backport`: prove upstream's later fixes on the installed release, and keep them."""

from __future__ import annotations

import argparse
import collections
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from .._authoring import folders, target
from .._authoring.backport.bench import Bench
from .._authoring.backport.clone import Clone, Commit
from .._authoring.backport.history import History
from .._authoring.backport.judging import VERDICTS, Judge, Judgement
from .._authoring.backport.memory import Memory
from .._authoring.backport.writing import Writer
from .._base.report import UsageError
from .._inspect.survey import hook_is_active
from . import terminal
from .common import print_json, stdout_reserved
from .parser import Parser, add_jobs, positive

_MOST_JOBS = 8


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser(
        prog="autopatch backport",
        description="Judge upstream's later commits on the installed release, by upstream's tests."
        " It runs those tests, so use only a clone that you trust.",
    )
    add = parser.add_argument
    add("library", metavar="LIBRARY", help="its import name")
    add("commits", nargs="*", metavar="COMMIT", help="default: the later ones that look like fixes")
    add("--repo", required=True, metavar="CLONE", help="a full clone, which may be bare")
    add("--since", metavar="REF", help="the installed release (default: its tag)")
    add("--until", metavar="REF", help="the last commit to take (default: HEAD)")
    add("--all", action="store_true", help="take every commit that touches the package")
    add("--into", type=Path, metavar="DIR", help="write the proved commits as patches")
    add("--take-unproved", action="store_true", help="also write named commits that are unproved")
    add("--fresh", action="store_true", help="judge again what was judged before")
    add("--timeout", type=positive, default=300, metavar="SECONDS", help="for each process")
    add(
        "--area-seconds",
        type=positive,
        default=8,
        metavar="SECONDS",
        help="CPU time for the release's own tests around a fix, and for its generated cases"
        " (default: %(default)s)",
    )
    add_jobs(parser, _MOST_JOBS)
    add("--json", action="store_true", help="print JSON")
    options: argparse.Namespace = parser.parse_intermixed_args(argv)
    if options.take_unproved and not (options.commits and options.into):
        parser.error("--take-unproved needs --into, and commits that are named")
    return options


def main(argv: list[str]) -> int:
    options = _parse(argv)
    if not hook_is_active() or sys.flags.ignore_environment:
        raise UsageError("no diff can be tried while autopatch is off, or under -I or -E")
    if sys.path[0] in ("", os.getcwd()):
        del sys.path[
            0
        ]  # Run in the clone, `python -m` would find its package, not the installed one.
    library = target.installed(options.library)
    if library is None:
        raise UsageError(f"{options.library} is not installed here; give its import name")
    history = History(Clone(options.repo), library, options.since, options.until)
    commits = history.choose(options.commits, options.all)
    bench = Bench(library, options.timeout)
    with stdout_reserved():
        judge = Judge(history, bench, options.area_seconds)
    judge.area.check_dependencies()
    print(f"{library} is {history.since}. Commits to judge: {len(commits)}", file=sys.stderr)

    # A scheduler's SIGTERM must not leave tests running in sessions of their own.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    judged, seconds = _judge_all(judge, commits, options)
    written = _write(history, bench, judged, options) if options.into else {}
    rows = [
        _row(commit, judged[commit], written.get(commit), seconds.get(commit)) for commit in commits
    ]
    if options.json:
        print_json(library=library.library, version=library.version, commits=rows)
    else:
        _print_table(rows, options.into)
    return 0


def _judge_all(
    judge: Judge, commits: list[Commit], options: argparse.Namespace
) -> tuple[dict[Commit, Judgement], dict[Commit, float]]:
    memory = Memory(judge.history, options.timeout, options.area_seconds)
    judged, seconds = {}, {}

    def judge_once(commit: Commit) -> Judgement:
        if not options.fresh and (earlier := memory.recall(commit.hash)):
            return earlier
        start = time.monotonic()
        judgement = judge.judge(commit)
        seconds[commit] = round(time.monotonic() - start, 1)
        memory.keep(commit.hash, judgement)
        return judgement

    stream = sys.stderr if options.json else sys.stdout
    progress = terminal.Progress(len(commits), "commit", stream)
    pool = ThreadPoolExecutor(options.jobs)
    try:
        futures = {pool.submit(judge_once, commit): commit for commit in commits}
        for future in as_completed(futures):
            commit = futures[future]
            judgement = judged[commit] = future.result()
            verdict = terminal.label(judgement.verdict, 13, stream)
            lines = f"{verdict}{commit.hash[:10]} {terminal.fitted(commit.subject, 24)}"
            progress.advance(
                commit.hash[:10], f"{lines}\n{'':24}{terminal.fitted(judgement.detail, 24)}"
            )
    except BaseException:
        judge.bench.stop()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        progress.close()
    return {commit: judged[commit] for commit in commits}, seconds


def _write(
    history: History, bench: Bench, judged: dict[Commit, Judgement], options: argparse.Namespace
) -> dict[Commit, Path | str]:
    taken = ("proved", "unproved") if options.take_unproved else ("proved",)
    chosen = {
        commit: each for commit, each in judged.items() if each.verdict in taken and each.diff
    }
    covered: dict[Commit, Path | str] = {
        commit: "a built-in patch covers it"
        for commit, each in chosen.items()
        if each.covered_by and not options.commits
    }
    print(f"Checking {len(chosen) - len(covered)} together", file=sys.stderr)
    with stdout_reserved():
        writer = Writer(history, bench, options.into)
    return covered | writer.write({each: chosen[each] for each in chosen if each not in covered})


def _row(
    commit: Commit, judgement: Judgement, written: Path | str | None, seconds: float | None
) -> dict[str, Any]:
    refusal = written if isinstance(written, str) else None
    return {
        "commit": commit.hash,
        "subject": commit.subject,
        "verdict": judgement.verdict,
        "detail": judgement.detail + (f"; not written: {refusal}" if refusal else ""),
        "covered_by": judgement.covered_by,
        "written": str(written) if isinstance(written, Path) else None,
        "not_written": refusal,
        "seconds": seconds,
    }


def _print_table(rows: list[dict[str, Any]], into: Path | None) -> None:
    counts = collections.Counter(row["verdict"] for row in rows)
    print()
    for verdict in VERDICTS:
        print(f"{terminal.label(verdict, 13)}{counts[verdict]:>5}")
    for row in rows:
        if row["not_written"]:
            print(f"Not written: {row['commit'][:10]}, as {row['not_written']}")
    if into:
        print(f"\nPatches in {into}: {sum(bool(row['written']) for row in rows)}")
        if advice := into.exists() and folders.advice(into):
            print(advice)
    elif counts["proved"]:
        print("\nRun it again with --into DIR to write the proved ones as patches.")
