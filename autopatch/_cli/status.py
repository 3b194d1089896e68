"""`autopatch status`: is the hook active, and what is each patch's state here."""

from __future__ import annotations

import collections
import itertools
import os
import shlex
import site
import sys
from typing import Any

import autopatch

from .._authoring.project import stale_copies
from .._inspect import require, surroundings
from .._inspect.survey import Survey, hook_is_active
from .._select import names, settings
from .._select import record as reasons
from . import terminal
from .common import print_json, stdout_reserved
from .parser import Parser

_MOST_MISMATCHES = 200
_FOLDED = ("unaffected", "untested")


def main(argv: list[str]) -> int:
    parser = Parser(prog="autopatch status", description="Show each patch's state here.")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--import",
        dest="load",
        action="store_true",
        help="import the patched modules first, so that pending patches are applied",
    )
    options = parser.parse_args(argv)

    with stdout_reserved():
        survey = Survey()
        notes = _notes(survey)
        if options.load:
            notes += _import_targets(survey)
            survey = Survey()
    rows, mismatches, active = survey.rows(), survey.lock_mismatches(), hook_is_active()
    lock = survey.settings.lock
    why_inactive = None if active else _why_inactive()
    if options.json:
        print_json(
            active=active,
            python=sys.executable,
            digest=survey.digest(),
            patches=rows,
            why_inactive=why_inactive,
            lock=lock,
            lock_mismatches=mismatches,
            notes=notes,
        )
    else:
        if active:
            print(f"autopatch is active in {sys.executable}\nDigest: {survey.digest()}")
        else:
            print(f"autopatch is not active: {why_inactive}\nPython: {sys.executable}")
        _print_libraries(rows, {each.entry.id: each for each in survey.records})
        if lock and not mismatches:
            print(f"The lock {lock} matches.")
        for mismatch in mismatches[:_MOST_MISMATCHES]:
            print(f"Lock mismatch: {mismatch}")
        for note in notes:
            print(f"Note: {note}")

    if not active:
        return 0 if settings.is_on("AUTOPATCH_DISABLE") else 1
    return 1 if mismatches or any(row["state"] == "failed" for row in rows) else 0


def _import_targets(survey: Survey) -> list[str]:
    problems = []
    for record in survey.records:
        if record.state in ("pending", "applied"):
            loaded, obstacles = require.import_targets(record.entry)
            problems += obstacles
            if loaded and loaded.reason is reasons.TARGET_GONE:
                problems.append(f"{record.entry.id} is untested: {loaded.message()}")
    return list(dict.fromkeys(problems))


def _why_inactive() -> str:
    if settings.is_on("AUTOPATCH_DISABLE"):
        return f"AUTOPATCH_DISABLE={os.environ['AUTOPATCH_DISABLE']}. Unset it to apply patches."
    if sys.flags.no_site:
        return "python -S runs no .pth file. Drop -S, or call autopatch.install() in the program."
    home = os.path.dirname(autopatch.__path__[0])
    pth = os.path.join(home, "autopatch.pth")
    if os.path.isfile(os.path.join(home, "pyproject.toml")):
        return f"it runs from the checkout {home}. Install it with `pip install .` in a venv."
    if not os.path.isfile(pth):
        return f"{pth} is missing. Reinstall autopatch."
    if home not in (*site.getsitepackages(), site.getusersitepackages()):
        return (
            f"Python runs .pth files only in site-packages, and autopatch is in {home}."
            " Call autopatch.install() in the program, or site.addsitedir() on that folder."
        )
    if sys.version_info >= (3, 15):  # PEP 829 retires the import lines of .pth files.
        start = shlex.quote(pth.removesuffix(".pth") + ".start")
        return f"Python did not run {pth}. Start it with: echo autopatch:_start > {start}"
    return f"Python did not run {pth}. Reinstall autopatch, or call autopatch.install()."


def _print_libraries(rows: list[dict[str, Any]], records: dict[str, reasons.Record]) -> None:
    absent = []
    for library, group in itertools.groupby(rows, key=lambda row: row["library"]):
        present = [row for row in group if row["state"] != "absent"]
        if not present:
            absent.append(library)
            continue
        version = next((row["version"] for row in present if row["version"]), "(version unknown)")
        counts = collections.Counter(row["state"] for row in present)
        tally = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
        print(f"\n{library} {version}: {tally}")
        if settings.is_on("AUTOPATCH_DISABLE"):
            continue
        shown = [
            row
            for row in present
            if row["state"] not in _FOLDED
            or (row["code"] == reasons.CONTAINED.code and not records[row["id"]].entry.is_built_in)
        ]
        width = max((len(row["id"]) for row in shown), default=0)
        for row in shown:
            says_more = row["state"] not in ("applied", "pending") or row["code"] == "late"
            says_more |= bool(records[row["id"]].enabled_by)
            remark = row["reason"] if says_more else row["kind"]
            print(f"  {terminal.label(row['state'], 8)} {row['id']:<{width}}  {remark}")
        if untested := [row for row in present if row["state"] == "untested"]:
            print(f"  {len(untested)} left alone: {untested[0]['reason']}. Try `autopatch verify`.")
    print()
    if any(row["state"] == "pending" for row in rows) and hook_is_active():
        print("A pending patch is applied when its module loads. `status --import` loads them.")
    if absent:
        print(f"Not installed: {', '.join(absent)}")


def _notes(survey: Survey) -> list[str]:
    entries = [record.entry for record in survey.records]
    notes = [
        f"{entry.id} is in {entry.folder}, which replaces {' and '.join(entry.overrides)}"
        for entry in entries
        if entry.overrides
    ]
    notes += [file.problem for file in survey.settings.files if file.problem]
    notes += names.unknown_names(survey.settings, entries)
    for variable in ("AUTOPATCH_PATH", "AUTOPATCH_ENABLE"):
        if sys.flags.ignore_environment and os.environ.get(variable):
            notes.append(f"{variable} is ignored under python -I and -E")
    for folder in filter(str.strip, os.environ.get("AUTOPATCH_PATH", "").split(os.pathsep)):
        if os.path.normpath(folder) == os.curdir:
            notes.append("'.' on AUTOPATCH_PATH is ignored: name the folder by its path")
        elif not autopatch._list(autopatch._anchor(folder)):
            notes.append(f"{folder} on AUTOPATCH_PATH is missing, empty or unreadable")
    notes += stale_copies(survey.settings.sources)
    notes += surroundings.idle_files(survey.settings)
    return notes + list(filter(None, [surroundings.stale_kernel()]))
