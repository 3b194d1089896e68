"""The pytest plugin. Until a patched library is in play it loads nothing of the engine."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pytest

import autopatch

_IMPACT = "AUTOPATCH_IMPACT"
# This module loads in any pytest that the environment has, and an old one has no `config.stash`.
_worker_failures: dict[str, str] = {}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("autopatch")
    group.addoption(
        "--autopatch-require",
        action="append",
        default=[],
        metavar="ID",
        help="stop unless this patch is in force or is not needed (may be repeated)",
    )
    group.addoption("--autopatch-off", action="store_true", help="run the tests unpatched")
    group.addoption(
        "--autopatch-impact", action="store_true", help="name the tests that meet each known bug"
    )
    parser.addini("autopatch_require", "patches that must be in force or not needed", type="args")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # This runs before any conftest.py imports a library.
    if early_config.known_args_namespace.autopatch_off:
        _turn_off(early_config)
    elif early_config.known_args_namespace.autopatch_impact and _IMPACT not in os.environ:
        _count_impact(early_config)


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """The tests that a patch keeps as its reproducer are upstream's, and are for `verify`."""
    is_stored = collection_path.name == "reproduce_files"
    return (is_stored and collection_path.with_name("patch.py").exists()) or None


if not hasattr(pytest, "Stash"):
    del pytest_ignore_collect  # Before version 7, pytest refuses a hook with that parameter.


def _count_impact(config: pytest.Config) -> None:
    """xdist's workers and the tests' children inherit the variable, and count there too."""
    import tempfile

    folder = tempfile.TemporaryDirectory(prefix="autopatch-", ignore_cleanup_errors=True)
    environment = pytest.MonkeyPatch()
    environment.setenv(_IMPACT, folder.name)
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(environment.undo)
    if autopatch._started:
        autopatch._load("_impact.meter")


def _turn_off(config: pytest.Config) -> None:
    environment = pytest.MonkeyPatch()
    environment.setenv("AUTOPATCH_DISABLE", "1")  # for xdist's workers, and the tests' children
    config.add_cleanup(environment.undo)
    autopatch._started = False
    autopatch._libraries.clear()
    if "load" in autopatch._importer:  # Another plugin imported a library.
        kept = autopatch._load("_runtime.engine").turn_everything_off("pytest --autopatch-off")
        if kept:
            raise pytest.UsageError(
                f"autopatch: a plugin imported a library before --autopatch-off was read, and"
                f" {', '.join(kept)} cannot be taken back. Give the flag on the command line or in"
                " PYTEST_ADDOPTS, or set AUTOPATCH_DISABLE=1."
            )


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    words = list(config.getoption("autopatch_require"))
    if not config.getoption("autopatch_off"):  # The flag overrides the file's setting.
        words += config.getini("autopatch_require")
    ids = " ".join(words).replace(",", " ").replace(";", " ").split()
    if ids:
        try:
            autopatch.require(*ids)
        except autopatch.AutopatchError as error:
            raise pytest.UsageError(f"autopatch: {error}") from None


def pytest_report_header(config: pytest.Config) -> str:
    if config.getoption("autopatch_off"):
        return "autopatch: off (--autopatch-off)"
    if not autopatch._started:
        return "autopatch: off (`python -m autopatch status` says why)"
    if not any(name in sys.modules or _is_installed(name) for name in autopatch._libraries):
        return "autopatch: no patch selected"
    survey = autopatch._load("_inspect.survey").Survey()
    selected = [record.entry.id for record in survey.records if record.selected]
    return f"autopatch: digest {survey.digest()}, selected: {', '.join(selected) or 'none'}"


def _is_installed(library: str) -> bool:
    try:
        return find_spec(library) is not None
    except ImportError:  # Another finder blocks it.
        return False


def _failures() -> Iterator[tuple[str, str]]:
    module = "load" in autopatch._importer and autopatch._load("_select.selection")
    for selection in module.in_force.values() if module else ():
        for record in selection.records:
            if record.state == "failed":
                yield record.entry.id, record.message()


def pytest_sessionfinish(session: pytest.Session) -> None:
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["autopatch_failures"] = dict(_failures())


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    _worker_failures.update(getattr(node, "workeroutput", {}).get("autopatch_failures", {}))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    if terminalreporter.config.getoption("autopatch_impact") and _IMPACT in os.environ:
        impact = autopatch._load("_impact.report")
        rows, _ = impact.collect(Path(os.environ[_IMPACT]))
        observed = autopatch._load("_impact").is_observing()
        terminalreporter.section("autopatch impact")
        for level, line in impact.describe(rows, observed):
            terminalreporter.line(f"{level:<13}{line}")
        terminalreporter.line(impact.remarks(observed))
    failures = _worker_failures | dict(_failures())
    if failures:
        terminalreporter.section("autopatch", red=True)
        for patch_id, reason in sorted(failures.items()):
            terminalreporter.line(f"patch {patch_id} failed: {reason}")
