"""The exit statuses of a reproducer. It tells nothing about patches, so it cannot sway a result."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable


def run(find_fault: Callable[[], object]) -> None:
    """Exit 1 if `find_fault()` returns what was wrong, and 77 if it raises."""
    try:
        fault = find_fault()
    except Exception as error:
        print(f"cannot tell: {error!r}")
        sys.exit(77)
    if fault:
        print(fault)
        sys.exit(1)


def run_tests(folder: str | os.PathLike[str], ids: list[str]) -> None:
    """Like `run`, for tests in a folder, as `autopatch backport` writes them. It needs pytest."""

    def find_fault() -> str | None:
        from ._base import pytest_run

        ends: dict[str, dict[str, str]] = {}
        files = list(dict.fromkeys(name.partition("::")[0] for name in ids))
        pytest_run.run(
            os.fspath(folder),
            files,
            [n for n in ids if "::" in n],
            0,
            lambda end: ends.update({end["id"]: end}),
        )
        for name, end in ends.items():
            if end["outcome"] == "failed":
                return f"{name}: {end.get('message')}"
        passed = {name for name, end in ends.items() if end["outcome"] == "passed"}
        if not (passed and passed >= {name for name in ids if "::" in name}):
            raise RuntimeError(
                f"the tests did not run: {[end.get('message') for end in ends.values()]}"
            )
        return None

    run(find_fault)
