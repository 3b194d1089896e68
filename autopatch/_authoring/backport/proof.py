"""Whether a commit's tests prove its diff, and whether the release's tests survive it."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from typing import NamedTuple

from .bench import Bench, Run
from .suites import Suite

PROVED, NOT_AFFECTED, UNPROVED = "proved", "not-affected", "unproved"
_MOST_WITNESSES = 3
_LEAST_ROUNDS, _MOST_ROUNDS = 3, 10  # of a run without the fix and one with it
_SECONDS_FOR_MORE_ROUNDS = 8
_FAILS = ("failed", "crashed")


class Proof(NamedTuple):
    """`witnesses` are the ids of tests that fail without the fix and pass with it."""

    verdict: str
    detail: str
    witnesses: tuple[str, ...] = ()
    is_final: bool = False  # The tests would fare no better in another file.
    needs_more: bool = False  # hardware or time, as the tests around them will


def prove(bench: Bench, suite: Suite, diff: str, seconds: float) -> Proof:
    """Of a test with hundreds of generated cases, `seconds` lets only the first ones run."""
    fix = {"fix": diff}
    after = bench.run(suite, fix, seconds=seconds)
    if after.problem and not after.having(*_FAILS, "error"):
        return Proof(UNPROVED, f"its tests cannot run here: {after.problem}", needs_more=True)
    bad = after.having(*_FAILS, "error")
    unable = [test for test in bad if _lacks_a_name(after, test, "")]
    if failing := [test for test in bad if test not in unable and after.outcome(test) != "error"]:
        return Proof(
            UNPROVED, f"its tests still fail: {after.problem or after.describe(failing[0])}"
        )
    passing = after.having("passed")
    if not passing or after.problem:
        why = after.problem or next(map(after.describe, bad or after.ends), "none was collected")
        return Proof(
            UNPROVED, f"its tests cannot run here: {why}", needs_more=bool(after.ends) and not bad
        )

    before = bench.run(suite, {}, passing)
    if before.passes(passing):
        if unrun := bad or after.having("skipped"):
            return Proof(
                UNPROVED,
                "some of its tests cannot run here, and the rest pass without it:"
                f" {after.describe(unrun[0])}",
            )
        return Proof(NOT_AFFECTED, "its tests pass without it")
    failed = [test for test in passing if before.outcome(test) in _FAILS]
    witnesses = [test for test in failed if not _lacks_a_name(before, test, diff)][:_MOST_WITNESSES]
    if not witnesses:
        why = next(map(before.describe, failed or before.having("error")), before.problem)
        return Proof(
            UNPROVED, f"without it, its tests fail only for a missing name or cannot run: {why}"
        )
    if unsteady := _unsteady(bench, suite, fix, witnesses):
        return Proof(UNPROVED, f"its test is flaky: {unsteady}", is_final=True)
    return Proof(PROVED, f"without it, {before.describe(witnesses[0])}", tuple(witnesses))


def _lacks_a_name(run: Run, test: str, diff: str) -> bool:
    """A test that cannot even call the library shows no bug. With `diff`: for want of its names."""
    end = run.ends[test]
    message = end.get("message", "")
    kind = message.partition(":")[0]
    if kind == "AttributeError":
        name = re.search(r"(?:no|the) attribute '(\w+)'", message)
        is_added = bool(name and re.search(rf"(?m)^\+.*\b{name[1]}\b", diff))
        is_of_a_module = message.startswith("AttributeError: module ")
        return (is_of_a_module and (is_added or not diff)) or bool(
            end.get("in_tests") and (is_added or not diff)
        )
    is_lookup = kind in ("ImportError", "ModuleNotFoundError", "NameError")
    is_new_argument = kind == "TypeError" and "unexpected keyword argument" in message
    return bool(end.get("in_tests")) and (is_lookup or is_new_argument)


def _unsteady(bench: Bench, suite: Suite, fix: dict[str, str], tests: list[str]) -> str | None:
    """The rounds change their order, so that a test which fails every other time is caught."""
    deadline = time.monotonic() + _SECONDS_FOR_MORE_ROUNDS
    for number in range(1, _MOST_ROUNDS):
        if number >= _LEAST_ROUNDS and time.monotonic() > deadline:
            break
        for diffs in ({}, fix) if number % 2 else (fix, {}):
            run = bench.run(suite, diffs, tests)
            for test in tests:
                expected = (
                    ("passed",) if diffs else (*_FAILS, *["missing"] * bool(run.having("crashed")))
                )
                if run.outcome(test) not in expected:
                    return f"{test} has {run.outcome(test)} too {'with' if diffs else 'without'} it"
    return None


def regression(bench: Bench, suite: Suite, diff: str, seconds: float) -> tuple[str | None, str]:
    """A test that the diff breaks, or None; and how many were run, or why that is not known."""
    if not suite.tests:
        return None, "the release has no test of that area"
    after = bench.run(suite, {"fix": diff}, seconds=seconds)
    bad = after.having(*_FAILS, "error")
    if bad or after.problem:
        whole_files = after.problem or any("::" not in test for test in bad)
        before = bench.run(suite, {}, () if whole_files else bad, seconds=seconds)
        suspects = [
            test
            for test in before.having("passed")
            if test in bad
            or test.partition("::")[0] in bad
            or (after.problem and test not in after.ends)
        ][:_MOST_WITNESSES]
        again = bench.run(suite, {"fix": diff}, suspects) if suspects else after
        for test in suspects:
            if again.outcome(test) not in ("passed", "skipped"):
                shown = test if test in again.ends else next(iter(again.having("error")), None)
                return again.describe(shown) if shown else f"{test}: {again.problem}", ""
    return None, f"{len(after.having('passed'))} of the release's tests pass with it"


def first_that(holds: Callable[[list[str]], bool], names: list[str]) -> str:
    """The name whose joining makes it hold, given that it holds for all of them."""
    low, high = 0, len(names)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(names[:middle]) else (middle, high)
    return names[low]
