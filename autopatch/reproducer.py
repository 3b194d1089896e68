"""The exit statuses of a reproducer. It tells nothing about patches, so it cannot sway a result."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection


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


def run_tests(
    folder: str | os.PathLike[str], ids: list[str], forbidden_warnings: Collection[str] = ()
) -> None:
    """Like `run`, for tests in a folder, as `autopatch backport` writes them. It needs pytest."""

    def find_fault() -> str | None:
        from ._base import pytest_run

        ends: dict[str, dict[str, str]] = {}
        files = list(dict.fromkeys(name.partition("::")[0] for name in ids))
        pytest_run.run(
            os.fspath(folder),
            files,
            [n for n in ids if "::" in n],
            forbidden_warnings,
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

    import threading

    try:
        run(find_fault)
    except SystemExit as end:
        # The test of a deadlock leaves a thread behind, for which Python would wait for ever.
        if threading.active_count() > 1:
            sys.stdout.flush()
            os._exit(int(end.code or 0))
        raise


def run_command(folder: str | os.PathLike[str], command: list[str], fails_with: int) -> None:
    """Like `run`, for a command that `autopatch fix` kept. It runs in a copy of the folder."""

    def find_fault() -> str | None:
        import shutil
        import subprocess
        import sysconfig
        import tempfile

        paths = [sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as copy:
            if os.path.isdir(folder):
                shutil.copytree(folder, copy, dirs_exist_ok=True)
            if os.path.isfile(program := os.path.join(copy, command[0])):
                os.chmod(program, 0o755)  # A wheel does not keep a script executable.
            done = subprocess.run(
                [sys.executable if command[0] == "python" else command[0], *command[1:]],
                cwd=copy,
                env=os.environ | {"PATH": os.pathsep.join(paths)},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=False,
            )
        last_line = done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
        if done.returncode not in (0, fails_with):
            raise RuntimeError(f"it exits with status {done.returncode}: {last_line}")
        return last_line or f"exit status {fails_with}" if done.returncode else None

    run(find_fault)
