"""Running a library's own tests in this process, and telling how each of them ended."""

from __future__ import annotations

import gc
import json
import os
import re
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from typing import Any

import pytest

Event = dict[str, Any]
_FEW_TESTS, _MOST_WARNINGS = 10, 20
_PASSERS_BY = ("<frozen importlib", f"unittest{os.sep}mock.py", "pkgutil.py", "monkeypatch.py")
_ERROR = re.compile(r"(?m)^(?:E +)?([\w.]*(?:Error|Exception|Warning)\b.*)")
_WORST_LAST = ("passed", "skipped", "error", "failed")


def _function_of(item: Any) -> str:
    return str(item.nodeid.partition("[")[0].rstrip("0123456789"))


class _Listener:
    """A test has passed only if its setup, each of its subtests and its teardown have."""

    def __init__(
        self,
        only: Collection[str],
        forbidden: Collection[str],
        seconds: float,
        tell: Callable[[Event], None],
    ) -> None:
        self.only, self.forbidden, self.seconds, self.tell = set(only), forbidden, seconds, tell
        self.root = os.getcwd()
        self.deadline = 0.0
        self.started: set[str] = set()
        self.runs_each = False  # test once, however long it takes
        self.end: Event = {}
        self.next_item: Any = None

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            errors = _ERROR.findall(str(report.longrepr))
            message = errors[-1].strip() if errors else "it cannot be collected"
            self.tell({"id": report.nodeid, "outcome": "error", "message": message})
        elif report.skipped:
            self.tell({"id": report.nodeid, "outcome": "skipped", "message": report.longrepr[2]})

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self.only:
            items[:] = [item for item in items if item.nodeid in self.only]
        elif self.seconds:
            # One case of every test before a second of any, in case the time runs out.
            seen: dict[object, int] = {}
            turns = {}
            for item in items:
                function = (item.location[:2], _function_of(item))
                turns[item] = seen[function] = seen.get(function, 0) + 1
            self.runs_each = len(seen) <= _FEW_TESTS
            items.sort(key=lambda item: min(turns[item], 3))
        self.deadline = time.process_time() + self.seconds

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> Iterator[None]:
        self.started.add(_function_of(item))
        self.end, self.next_item = (
            {"id": item.nodeid, "outcome": "passed", "warnings": []},
            nextitem,
        )
        self.tell({"id": item.nodeid, "outcome": "crashed", "message": "its process ended"})
        yield
        if found := [each for each in self.end["warnings"] if each in self.forbidden]:
            self._note("failed", message=f"it warns: {found[0]}")
        if not item.session.shouldstop or self.end.get("is_over"):
            self.tell(self.end)

    def pytest_warning_recorded(self, warning_message: Any, when: str) -> None:
        words = re.sub(r"\S*(0x|[/\\])\S*", "", str(warning_message.message)).split()
        text = " ".join([f"{warning_message.category.__name__}:", *words])[:120]
        if when == "runtest" and (
            text in self.forbidden or len(self.end["warnings"]) < _MOST_WARNINGS
        ):
            self.end["warnings"] += [text] * (text not in self.end["warnings"])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Iterator[None]:
        result: Any = yield
        report, details = result.get_result(), {}
        if call.excinfo:
            error = call.excinfo.value
            files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
            files = [name for name in files if not any(each in name for each in _PASSERS_BY)]
            message = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            details = {
                "message": message,
                "in_tests": bool(files) and files[-1].startswith(self.root),
            }
        self._note("error" if report.failed and call.when != "call" else report.outcome, **details)
        self.end["is_over"] = call.when == "teardown"
        is_late = self.seconds and time.process_time() > self.deadline and self.next_item
        # pytest then tears every fixture down as a part of this test.
        if is_late and (_function_of(self.next_item) in self.started or not self.runs_each):
            item.session.shouldstop = item.session.shouldstop or (
                call.when != "teardown" and "the time is up"
            )

    def _note(self, outcome: str, **details: object) -> None:
        if _WORST_LAST.index(outcome) > _WORST_LAST.index(self.end["outcome"]):
            self.end |= details | {"outcome": outcome}


def run(
    folder: str,
    files: list[str],
    only: Collection[str],
    forbidden: Collection[str],
    seconds: float,
    tell: Callable[[Event], None],
) -> None:
    """`only` are ids of tests. One that gives a `forbidden` warning fails.

    With `seconds`, no test starts after that much CPU time.
    """
    gc.set_threshold(50_000)  # Collecting while a large library loads is a tenth of a short run.
    os.chdir(folder)
    sys.path.insert(0, os.getcwd())
    # Neither the library's settings nor the user's: both may name plugins that are not here.
    # Rewriting assertions would take a library that is also a plugin away from its edits.
    arguments = ["-q", "-c", os.devnull, "--rootdir=.", "--confcutdir=.", "--assert=plain"]
    # Every other style of traceback parses each file in it, which takes longer than most tests.
    arguments += ["--continue-on-collection-errors", "--tb=native", "--disable-warnings"]
    arguments += [f"-pno:{name}" for name in ("cacheprovider", "autopatch", "randomly")]
    os.environ.pop("PYTEST_ADDOPTS", None)
    del sys.argv[1:]  # Some suites parse them as they are imported.
    listener = _Listener(only, forbidden, seconds, tell)
    # In its usual place, pytest would delete what the user's own last runs have left there.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        arguments += [f"--basetemp={scratch}/pytest", *(f"./{name}" for name in files)]
        pytest.main(arguments, [listener])


class _LastFinder:
    """It is asked only for what no other finder has."""

    def __init__(self) -> None:
        self.missed: set[str] = set()

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        self.missed.update([name] * (path is None))


def main(request_file: str) -> None:
    """For `backport`. A line for each event, so that a crash loses nothing."""
    with open(request_file, encoding="utf-8") as file:
        request = json.load(file)
    sys.meta_path.append(finder := _LastFinder())
    with open(request.pop("output"), "w", buffering=1, encoding="utf-8") as output:
        run(**request, tell=lambda event: print(json.dumps(event), file=output))
        imported = {name.partition(".")[0] for name in [*sys.modules]} - sys.stdlib_module_names
        print(json.dumps({"imported": [*imported], "missed": [*finder.missed]}), file=output)
    sys.stdout.flush()
    os._exit(0)  # Taking a large library down is slow, and its threads may hang.
