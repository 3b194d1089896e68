"""Whether a commit's tests prove its diff, and whether the release's tests survive it."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from typing import NamedTuple

from .bench import FAILS, Bench, Run
from .novelty import lacks_a_name
from .suites import Suite

PROVED, NOT_AFFECTED, UNPROVED = "proved", "not-affected", "unproved"
_MOST_WITNESSES = 3
_LEAST_ROUNDS, _MOST_ROUNDS = 3, 10  # of a run without the fix and one with it


class Proof(NamedTuple):
    """`witnesses` are the ids of tests in `suite` that fail without the fix and pass with it."""

    verdict: str
    detail: str
    suite: Suite | None = None
    witnesses: tuple[str, ...] = ()
    is_final: bool = False  # The tests would fare no better in another file.
    needs_more: bool = False  # hardware or time, as the tests around them will
    still_fails: bool = False  # The diff may need lines of earlier commits.


def prove(bench: Bench, suite: Suite, diff: str, seconds: float) -> Proof:
    """Of a test with hundreds of generated cases, `seconds` lets only the first ones run."""
    after = bench.run(suite, [diff], seconds=seconds)
    if after.problem and not after.having(*FAILS, "error"):
        return Proof(UNPROVED, f"its tests cannot run here: {after.problem}", needs_more=True)
    bad = after.having(*FAILS, "error")
    if failing := [e for e in after.having(*FAILS) if not lacks_a_name(after.ends[e], suite, "")]:
        why = after.problem or after.describe(failing[0])
        return Proof(UNPROVED, f"its tests still fail: {why}", still_fails=True)
    passing = after.having("passed")
    if not passing or after.problem:
        why = after.problem or next(map(after.describe, bad or after.ends), "none was collected")
        needs_more = bool(after.ends) and not bad
        return Proof(UNPROVED, f"its tests cannot run here: {why}", needs_more=needs_more)

    before = bench.run(suite, [], passing)
    if before.passes(passing) and (gone := _warnings_in(before) - _warnings_in(after)):
        suite = suite._replace(warnings=tuple(sorted(gone)))
        before = bench.run(suite, [], passing)
    if before.passes(passing):
        if unrun := bad or after.having("skipped"):
            why = after.describe(unrun[0])
            return Proof(
                UNPROVED, f"some of its tests cannot run here, and the rest pass without it: {why}"
            )
        return Proof(NOT_AFFECTED, "its tests pass without it")
    failed = [test for test in passing if before.outcome(test) in FAILS]
    witnesses = varied([e for e in failed if not lacks_a_name(before.ends[e], suite, diff)])
    if not (witnesses := witnesses[:_MOST_WITNESSES]):
        why = next(map(before.describe, failed or before.having("error")), before.problem)
        return Proof(
            UNPROVED, f"without it, its tests fail only for a missing name or cannot run: {why}"
        )
    if unsteady := _unsteady(bench, suite, diff, witnesses, seconds):
        return Proof(UNPROVED, f"its test is flaky: {unsteady}", is_final=True)
    return Proof(PROVED, f"without it, {before.describe(witnesses[0])}", suite, tuple(witnesses))


def varied(tests: list[str]) -> list[str]:
    """One case of each test comes before a second of any."""
    firsts = {re.sub(r"\d*(\[.*)?$", "", test): test for test in reversed(tests)}
    return sorted(tests, key=lambda test: test not in firsts.values())


def _warnings_in(run: Run) -> set[str]:
    return {text for end in run.ends.values() for text in end.get("warnings", ())}


def _unsteady(
    bench: Bench, suite: Suite, diff: str, tests: list[str], seconds: float
) -> str | None:
    """The rounds change their order, so that a test which fails every other time is caught."""
    deadline = time.monotonic() + seconds
    for number in range(1, _MOST_ROUNDS):
        if number >= _LEAST_ROUNDS and time.monotonic() > deadline:
            break
        for diffs in ([], [diff]) if number % 2 else ([diff], []):
            run = bench.run(suite, diffs, tests)
            failures = (*FAILS, *["missing"] * bool(run.having("crashed")))
            for test in tests:
                if run.outcome(test) not in (("passed",) if diffs else failures):
                    return f"{test} has {run.outcome(test)} too {'with' if diffs else 'without'} it"
    return None


def regression(bench: Bench, suite: Suite, diff: str, seconds: float) -> tuple[str | None, str]:
    """A test that the diff breaks, or None; and how many were run, or why that is not known."""
    if not suite.tests:
        return None, "the release has no test of that area"
    after = bench.run(suite, [diff], seconds=seconds)
    bad = after.having(*FAILS, "error")
    # A file or a class that does not collect stands for all of its tests.
    uncollected = [
        each
        for each in bad
        if "warnings" not in after.ends[each] and after.outcome(each) == "error"
    ]
    if bad or after.problem:
        files = list(dict.fromkeys(each.partition("::")[0] for each in uncollected))
        wholes = [suite] if after.problem else [suite._replace(tests=files)] * bool(files)
        runs = [bench.run(each, [], seconds=seconds) for each in wholes]
        singles = [each for each in bad if each not in uncollected]
        runs += [bench.run(suite, [], singles)] if singles else []
        suspects = [
            test
            for before in runs
            for test in before.having("passed")
            if test in bad or test not in after.ends
        ]
        if broken := _broken_again(bench, suite, diff, varied(suspects)[:_MOST_WITNESSES]):
            return broken, ""
    coverage = [f"{len(after.having('passed'))} of the release's tests pass with it"]
    if uncollected or (after.problem and not after.ends):
        why = after.describe(uncollected[0]) if uncollected else after.problem
        coverage = [f"the release's tests of that area could not be imported ({why})"]
        coverage += [f"{len(after.having('passed'))} others pass"] * bool(after.having("passed"))
    return None, ", and ".join(coverage)


def _broken_again(bench: Bench, suite: Suite, diff: str, tests: list[str]) -> str | None:
    again = bench.run(suite, [diff], tests) if tests else None
    for test in tests:
        if again and again.outcome(test) not in ("passed", "skipped"):
            shown = test if test in again.ends else next(iter(again.having("error")), None)
            if shown or again.problem:
                return again.describe(shown) if shown else f"{test}: {again.problem}"
    return None


def first_that(holds: Callable[[list[str]], bool], names: list[str]) -> str:
    """The name whose joining makes it hold, given that it holds for all of them."""
    low, high = 0, len(names)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(names[:middle]) else (middle, high)
    return names[low]
