"""Running a library's own tests in this process, and telling how each of them ended."""

from __future__ import annotations

import json
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any

import pytest

Event = dict[str, Any]
_FEW_TESTS = 10
_PASSERS_BY = ("<frozen importlib", f"unittest{os.sep}mock.py", "pkgutil.py", "monkeypatch.py")


class _Listener:
    def __init__(self, only: list[str], seconds: float, tell: Callable[[Event], None]) -> None:
        self.only = set(only)
        self.seconds = seconds
        self.tell = tell
        self.root = os.getcwd()
        self.deadline = 0.0
        self.started: set[str] = set()
        self.runs_each = False  # test once, however long it takes

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            lines = [line for line in str(report.longrepr).splitlines() if line.startswith("E ")]
            message = lines[-1][1:].strip() if lines else "it cannot be collected"
            self.tell({"id": report.nodeid, "outcome": "error", "message": message})

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self.only:
            items[:] = [item for item in items if item.nodeid in self.only]
        elif self.seconds:
            # One case of every test before a second of any, in case the time runs out.
            seen: dict[object, int] = {}
            turns = {}
            for item in items:
                function = (item.location[:2], item.nodeid.partition("[")[0].rstrip("0123456789"))
                turns[item] = seen[function] = seen.get(function, 0) + 1
            self.runs_each = len(seen) <= _FEW_TESTS
            items.sort(key=lambda item: min(turns[item], 3))
        self.deadline = time.process_time() + self.seconds

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: Any) -> None:
        function = item.nodeid.partition("[")[0].rstrip("0123456789")
        is_late = self.seconds and time.process_time() > self.deadline
        if is_late and (function in self.started or not self.runs_each):
            pytest.exit("the time is up")
        self.started.add(function)
        self.tell({"id": item.nodeid, "outcome": "crashed", "message": "its process ended"})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Iterator[None]:
        result: Any = yield
        report = result.get_result()
        if call.when == "teardown" or (call.when == "setup" and report.passed):
            return
        event: Event = {"id": item.nodeid, "outcome": report.outcome}
        if report.failed:
            event["outcome"] = "failed" if call.when == "call" else "error"
        if call.excinfo:
            error = call.excinfo.value
            files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
            files = [name for name in files if not any(each in name for each in _PASSERS_BY)]
            event["message"] = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            event["in_tests"] = bool(files) and files[-1].startswith(self.root)
        self.tell(event)


def run(
    folder: str, files: list[str], only: list[str], seconds: float, tell: Callable[[Event], None]
) -> None:
    """`only` are ids of tests. With `seconds`, no test starts after that much CPU time."""
    os.chdir(folder)
    sys.path.insert(0, os.getcwd())
    # Neither the library's settings nor the user's: both may name plugins that are not here.
    # Rewriting assertions would take a library that is also a plugin away from its edits.
    arguments = ["-q", "-c", os.devnull, "--rootdir=.", "--confcutdir=.", "--assert=plain"]
    arguments += ["--continue-on-collection-errors", "--tb=short", "-W", "ignore"]
    arguments += [f"-pno:{name}" for name in ("cacheprovider", "autopatch", "randomly")]
    os.environ.pop("PYTEST_ADDOPTS", None)
    del sys.argv[1:]  # Some suites parse them as they are imported.
    pytest.main([*arguments, *(f"./{name}" for name in files)], [_Listener(only, seconds, tell)])


def main(request_file: str) -> None:
    """For `backport`. A line for each event, so that a crash loses nothing."""
    import autopatch

    with open(request_file, encoding="utf-8") as file:
        request = json.load(file)
    wanted = request.pop("patch")
    with open(request.pop("output"), "w", buffering=1, encoding="utf-8") as output:
        run(**request, tell=lambda event: print(json.dumps(event), file=output))
        rows = [row for row in autopatch.status() if row["id"] == wanted] if wanted else []
        print(json.dumps({"patches": rows}), file=output)
    os._exit(0)  # Taking a large library down is slow, and its threads may hang.
