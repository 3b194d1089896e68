"""Runs inside one environment of the matrix, and writes what it finds there as JSON.

inside.py declared OUT LIBRARY            what each patch's fields say of this environment
inside.py probed OUT LIBRARY PRELUDE      what each probe says, asked whatever the version
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

from autopatch._inspect import require as _require
from autopatch._inspect import survey as _survey
from autopatch._inspect import verification as _verification
from autopatch._select import decide as _selection


def declared(library: str) -> dict[str, Any]:
    found = {}
    for record in _survey.selection_of(library).records:
        patch, copy = record.patch, record.copy
        if patch is None or copy is None:
            sys.exit(f"{record.entry.id} is {record.state}: {record.reason}")
        found[record.entry.name] = {
            "affected": _selection.is_affected(patch, record.version)
            and all(
                _selection.requirement_is_met(patch, name, copy.neighbour_version(name))
                for name in patch.requires
            ),
            "selected": _verification.would_be_applied(record),
            "probing": record.probing,
            "has_probe": patch._probe is not None,
        }
    return found


def probed(library: str, prelude: str) -> dict[str, Any]:
    os.environ["AUTOPATCH_ENABLE"] = library
    by_version = _selection.why_version_cannot_tell
    vars(_selection)["why_version_cannot_tell"] = lambda patch, *rest: (
        "the matrix asks" if patch._probe else by_version(patch, *rest)
    )
    exec(prelude, {})
    records = _survey.selection_of(library).records
    problems = {record.entry.id: _require.bring_into_force(record.entry) for record in records}
    found = {}
    for record in _survey.selection_of(library).records:
        if record.state == "failed" or (problems[record.entry.id] and not record.outcomes):
            found[record.entry.name] = f"no answer: it {problems[record.entry.id]}"
        else:
            found[record.entry.name] = "faulty" if record.state == "applied" else "sound"
    return found


if __name__ == "__main__":
    question, output, library, *rest = sys.argv[1:]
    answer = declared(library) if question == "declared" else probed(library, *rest)
    Path(output).write_text(json.dumps(answer), encoding="utf-8")
