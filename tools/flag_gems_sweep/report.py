"""The figures of one sweep, and what changed between two."""

from __future__ import annotations

from collections import Counter
from typing import Any

Record = dict[str, Any]
FAILURES = "wrong", "raises", "dies"


def summary(records: list[Record]) -> str:
    lines = [f"{len({r['op'] for r in records})} operators, {len(records)} calls"]
    calls = Counter(record["verdict"] for record in records)
    for verdict in FAILURES:
        names = sorted({record["op"] for record in records if record["verdict"] == verdict})
        lines.append(f"{verdict}: {calls[verdict]} calls of {len(names)} operators")
        lines += [f"    {' '.join(names)}"] * bool(names)
    return "\n".join(lines)


def comparison(before: list[Record], after: list[Record]) -> str:
    """Of the calls that were right before, those that now fail or give other bits."""

    def key(record: Record) -> tuple[Any, ...]:
        return tuple(record.get(field) for field in ("op", "dtype", "form", "layout", "sample"))

    right = {key(record): record["bits"] for record in before if record["verdict"] == "ok"}
    again = [record for record in after if key(record) in right]
    failing = Counter(record["op"] for record in again if record["verdict"] != "ok")
    moved = Counter(r["op"] for r in again if r["verdict"] == "ok" and r["bits"] != right[key(r)])
    return (
        f"{len(again)} calls were right before\n"
        f"now failing: {failing.total()} {dict(failing)}\n"
        f"other bits: {moved.total()} {dict(moved)}"
    )
