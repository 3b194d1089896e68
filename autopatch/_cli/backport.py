"""`autopatch backport`: prove upstream's later fixes on the installed release, and keep them."""

from __future__ import annotations

import argparse
import collections
import contextlib
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._authoring import folders, target
from .._authoring.backport import choosing, dependencies
from .._authoring.backport.bench import Bench
from .._authoring.backport.clone import Clone, Commit
from .._authoring.backport.course import Course, Judged, reverted_by
from .._authoring.backport.history import History
from .._authoring.backport.judging import APPLIES, VERDICTS, Judge
from .._authoring.backport.memory import Memory
from .._authoring.backport.proof import PROVED, UNPROVED
from .._authoring.backport.writing import Writer
from .._authoring.search.trials import Trials
from .._base.report import UsageError
from .._inspect.survey import hook_is_active
from . import terminal
from .common import (
    end_like_ctrl_c,
    leave_the_working_directory_out,
    print_json,
    spare_the_syntax_trees,
    stdout_reserved,
)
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
    add(
        "commits",
        nargs="*",
        metavar="COMMIT",
        help="default: later fixes, and small changes that add a test",
    )
    add("--repo", required=True, metavar="CLONE", help="a full clone, which may be bare")
    add("--since", metavar="REF", help="the installed release (default: its tag)")
    add("--until", metavar="REF", help="the last commit to take (default: the newest)")
    add("--all", action="store_true", help="take every commit that touches the package")
    add("--list", action="store_true", help="only say which commits apply; it runs no test")
    add("--max-minutes", type=positive, default=math.inf, metavar="N", help="stop after this long")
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
    if options.list and options.into:
        parser.error("--list writes nothing, so it takes no --into")
    return options


def main(argv: list[str]) -> int:
    options = _parse(argv)
    if not hook_is_active() or sys.flags.ignore_environment:
        raise UsageError("no diff can be tried while autopatch is off, or under -I or -E")
    leave_the_working_directory_out()
    end_like_ctrl_c()
    spare_the_syntax_trees()
    judged: dict[Commit, Judged] = {}
    with contextlib.closing(Trials(options.max_minutes)) as trials:
        history = History(
            Clone(options.repo), target.named(options.library), options.since, options.until
        )
        chances = choosing.choose(history, options.commits, options.all)
        with stdout_reserved():
            judge = Judge(history, options.area_seconds, is_thorough=bool(options.commits))
        results = (
            _listed(judge, [*chances]) if options.list else _tried(judge, trials, chances, options)
        )
        print(f"{history.target} is {history.since}. Commits: {len(chances)}", file=sys.stderr)
        is_interrupted = _show_progress(results, judged, len(chances), options)
    judged = {commit: judged[commit] for commit in chances if commit in judged}
    written = _write(history, judged, options) if options.into else {}
    rows = [_row(commit, each, written.get(commit)) for commit, each in judged.items()]
    left = len(chances) - len(judged)
    if options.json:
        library = history.target
        print_json(library=library.library, version=library.version, commits=rows, not_judged=left)
    else:
        _print_table(rows, left, options)
    return 130 if is_interrupted else 0


def _listed(judge: Judge, commits: list[Commit]) -> Iterator[tuple[Commit, Judged]]:
    for commit in commits:
        revert = judge.lineage.declared_revert(commit)
        yield commit, Judged(reverted_by(revert) if revert else judge.place(commit).judgement)


def _tried(
    judge: Judge, trials: Trials, chances: dict[Commit, float], options: argparse.Namespace
) -> Iterator[tuple[Commit, Judged]]:
    history = judge.history
    paths = history.clone.paths(commit.hash for commit in chances).values()
    if advice := dependencies.advice(history, [path for each in paths for path in each]):
        print(advice, file=sys.stderr)
    memory = Memory(
        history, options.timeout, options.area_seconds, judge.built_in, judge.is_thorough
    )
    course = Course(judge, memory, trials, options.timeout)
    course.is_fresh, course.reserves_time = options.fresh, bool(options.into)
    return course.results(chances, options.jobs)


def _show_progress(
    results: Iterator[tuple[Commit, Judged]],
    judged: dict[Commit, Judged],
    total: int,
    options: argparse.Namespace,
) -> bool:
    """Fills `judged`. The result is whether the user has stopped it."""
    stream = sys.stderr if options.json else sys.stdout
    with contextlib.closing(terminal.Progress(total, "commit", stream)) as progress:
        try:
            for commit, each in results:
                judged[commit] = each
                verdict = terminal.label(each.judgement.verdict, 13, stream)
                lines = [f"{verdict}{commit.hash[:10]} {terminal.fitted(commit.subject, 24)}"]
                lines += [f"{'':24}{terminal.fitted(_detail(each), 24)}"] * (not options.list)
                progress.advance(commit.hash[:10], "\n".join(lines))
        except KeyboardInterrupt:
            return True
        finally:
            results.close()  # type: ignore[attr-defined]
    return False


def _write(
    history: History, judged: dict[Commit, Judged], options: argparse.Namespace
) -> dict[Commit, Path | str]:
    taken = (PROVED, UNPROVED) if options.take_unproved else (PROVED,)
    chosen, left_out = {}, {}
    for commit, (each, *_) in judged.items():
        if each.verdict not in taken or not each.diff:
            continue
        if options.commits or not (each.feature or each.covered_by):
            chosen[commit] = each
        else:
            why = "a built-in patch covers it"
            left_out[commit] = f"it looks like a feature: {each.feature}" if each.feature else why
    print(f"Checking {len(chosen)} together, with two runs for each", file=sys.stderr)
    is_new = not options.into.exists()
    with contextlib.closing(Trials(math.inf)) as trials, stdout_reserved():
        bench = Bench(history.target, trials, options.timeout)
        writer = Writer(history, bench, options.into, bool(options.commits))
        written = writer.write(chosen, options.jobs)
    if is_new and options.into.exists():
        folders.initialize(options.into)
    return {**left_out, **written}


def _detail(judged: Judged) -> str:
    later = ", ".join(each[:10] for each in judged.mended_by)
    return judged.judgement.detail + f"; later mended by {later}" * bool(later)


def _row(commit: Commit, judged: Judged, written: Path | str | None) -> dict[str, Any]:
    refusal, judgement = written if isinstance(written, str) else None, judged.judgement
    return {
        "commit": commit.hash,
        "subject": commit.subject,
        "verdict": judgement.verdict,
        "detail": _detail(judged) + (f"; not written: {refusal}" if refusal else ""),
        "adapted": judgement.takes_from is not None,
        "takes_from": judgement.takes_from or [],
        "mended_by": judged.mended_by,
        "feature": judgement.feature,
        "covered_by": judgement.covered_by,
        "written": str(written) if isinstance(written, Path) else None,
        "not_written": refusal,
        "seconds": judged.seconds,
    }


def _print_table(rows: list[dict[str, Any]], left: int, options: argparse.Namespace) -> None:
    counts = collections.Counter(row["verdict"] for row in rows)
    print()
    for verdict in (APPLIES, *VERDICTS[2:]) if options.list else VERDICTS:
        print(f"{terminal.label(verdict, 13)}{counts[verdict]:>5}")
    for row in rows:
        if row["not_written"]:
            print(terminal.fitted(f"Not written: {row['commit'][:10]}, as {row['not_written']}"))
    if left:
        print(f"Stopped with {left} not judged. The same command goes on from here.")
    if into := options.into:
        print(f"\nPatches in {into}: {sum(bool(row['written']) for row in rows)}")
        if advice := into.exists() and folders.advice(into):
            print(advice)
    elif counts[PROVED]:
        print("\nRun it again with --into DIR to write the proved ones as patches.")
