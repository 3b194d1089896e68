"""The report of `autopatch impact`: what the processes counted, as one row for each patch."""

from __future__ import annotations

import collections
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .._inspect.survey import Survey
from .._patch import declaration
from .._select import record as reasons
from . import CALL, COUNTERS, GUARD, WATCHED_CALL, WATCHED_GUARD, is_observing

LEVELS = ("triggered", "reached", "unknown", "not-reached")
KINDS = (*declaration.KINDS, None)
Row = dict[str, Any]


def collect(folder: Path) -> tuple[list[Row], int]:
    """The rows, worst first, and the number of processes that counted."""
    events: dict[str, list[Row]] = collections.defaultdict(list)
    counts: dict[str, list[int]] = collections.defaultdict(lambda: [0] * COUNTERS)
    files = sorted(folder.glob("*.events"))
    for path in files:
        places: dict[str, int] = {}
        *lines, _ = path.read_text(encoding="utf-8").split("\n")  # The last may be cut short.
        for event in map(json.loads, lines):
            places |= event.get("places", {})
            events[event["id"]].append(event)
        numbers = memoryview(path.with_suffix(".counts").read_bytes()).cast("Q")
        for patch_id, place in places.items():
            for counter in range(COUNTERS):
                counts[patch_id][counter] += numbers[place + counter]
    rows = [row for name in counts if (row := _row(name, events[name], counts[name]))]
    return ordered([*rows, *_never_imported(events, bool(files))]), len(files)


def _row(patch_id: str, events: list[Row], counts: list[int]) -> Row | None:
    def told(name: str) -> list[Row]:
        return sorted(
            (each for each in events if each["event"] == name), key=lambda each: each["time"]
        )

    if told("unaffected") and not any(counts):
        return None
    watches = told("watched")
    is_exact = any(each["has_guard"] and not each.get("is_partial") for each in watches)
    counters = (WATCHED_GUARD,) if is_exact else (GUARD, WATCHED_GUARD)
    triggered = sum(counts[counter] for counter in counters)
    meetings = [each for each in told("met") if each["counter"] in counters]
    has_guard = bool(told("guarded")) or any(each["has_guard"] for each in watches)
    # A watch stands for whatever else the patch changes. A patch that has changed something
    # elsewhere may have a hook with nothing to do on this release.
    unwatched = [each for each in told("unwatched") if not (has_guard and each.get("is_idle"))]
    is_watched = any(not each.get("is_partial") for each in watches)
    doubts = told("unknown") + ([] if is_watched else unwatched)
    calls = max(counts[CALL], counts[WATCHED_CALL], triggered)
    if triggered:
        level, detail = "triggered", f"{triggered} of {calls} calls met the bug"
    elif calls:
        level = "reached"
        detail = (
            "no guard was true" if has_guard else "the patch has no guard, so it may have mattered"
        )
        detail += f"; also, {doubts[0]['why']}" if doubts else ""
    else:
        level, detail = ("unknown", doubts[0]["why"]) if doubts else ("not-reached", "")
    facts = told("patch")[0]
    return _blank(patch_id, facts["kind"], facts["opt_in"], level, detail) | {
        "calls": calls,
        "triggered": triggered,
        "first": meetings[0]["place"] if meetings else None,
        "tests": sorted({each["test"] for each in meetings} - {""}),
    }


def _blank(patch_id: str, kind: str | None, opt_in: bool, level: str, detail: str) -> Row:
    return {
        **{"id": patch_id, "kind": kind, "opt_in": opt_in, "level": level, "detail": detail},
        **{"calls": 0, "triggered": 0, "first": None, "tests": []},
    }


def _never_imported(events: dict[str, list[Row]], has_counted: bool) -> Iterable[Row]:
    survey = Survey()
    for record in survey.records:
        patch, library = record.declaration, record.entry.library
        is_counted = record.selected or (record.reason is reasons.OPT_IN and is_observing())
        if patch and is_counted and library not in events and survey.state(record) != "unaffected":
            level, detail = "not-reached", f"no process imported {library}"
            if not has_counted:
                level, detail = "unknown", "no Python process of the command had autopatch active"
            elif record.state == "applied" or record.hook_results:
                level, detail = "unknown", f"{library} was imported before the counting began"
            yield _blank(record.entry.id, patch.kind, patch.opt_in, level, detail)


def merge(reports: list[list[Row]]) -> list[Row]:
    """The worst level of each patch, and the sums of its counts."""
    merged: dict[str, Row] = {}
    for row in ordered([row for report in reports for row in report]):
        total = merged.setdefault(row["id"], row | {"calls": 0, "triggered": 0, "tests": []})
        for name in ("calls", "triggered"):
            total[name] += row[name]
        total["tests"] = sorted({*total["tests"], *row["tests"]})
        if total["triggered"]:
            total["detail"] = f"{total['triggered']} of {total['calls']} calls met the bug"
    return list(merged.values())


def ordered(rows: list[Row]) -> list[Row]:
    return sorted(
        rows, key=lambda row: (LEVELS.index(row["level"]), KINDS.index(row["kind"]), row["id"])
    )


def describe(rows: list[Row], observed: bool) -> list[tuple[str, str]]:
    """Pairs of a level, or "", and a line."""
    lines = []
    for row in rows:
        if row["level"] != "not-reached":
            lines.append((row["level"], f"{row['id']} ({row['kind']}): {row['detail']}"))
        if row["first"]:
            lines.append(("", f"first at {row['first']}"))
        lines += [("", test) for test in row["tests"]]
        if row["level"] == "triggered" and row["opt_in"] and observed:
            lines.append(("", f"Its patch is opt-in: set AUTOPATCH_ENABLE={row['id']}"))
    idle = collections.Counter(
        row["id"].partition(".")[0] for row in rows if row["level"] == "not-reached"
    )
    if idle:
        lines.append(
            ("not-reached", ", ".join(f"{count} of {name}" for name, count in idle.items()))
        )
    return lines


def remarks(observed: bool) -> str:
    mode = "Nothing was fixed" if observed else "The fixes were in force"
    return f"{mode}. In compiled code the counts are of traces, not of runs."
