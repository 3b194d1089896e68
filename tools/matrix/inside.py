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

from autopatch._base.versions import parse
from autopatch._inspect import require, survey, verification
from autopatch._select import selection

_ANSWERS = {"applied": "faulty", "unaffected": "sound", "untested": "cannot tell"}


def declared(library: str) -> dict[str, Any]:
    found = {}
    for record in survey.selection_of(library).records:
        patch, copy = record.declaration, record.copy
        if patch is None or copy is None:
            sys.exit(f"{record.entry.id} is {record.state}: {record.message()}")
        found[record.entry.name] = {
            "affected": patch.is_affected(parse(record.version))
            and all(
                patch.is_met(name, parse(copy.neighbour_version(name))) for name in patch.requires
            ),
            "selected": verification.would_be_applied(record),
            "probing": record.probing,
            "has_probe": patch.has_probe,
        }
    return found


def probed(library: str, prelude: str) -> dict[str, Any]:
    os.environ["AUTOPATCH_ENABLE"] = library
    by_version = selection.why_version_cannot_tell
    vars(selection)["why_version_cannot_tell"] = lambda patch, *rest: (
        "the matrix asks" if patch.has_probe else by_version(patch, *rest)
    )
    vars(selection)["overrules_doubt"] = lambda *arguments: False
    exec(prelude, {})
    records = survey.selection_of(library).records
    problems = {record.entry.id: require.problem_of(record.entry) for record in records}
    return {
        record.entry.name: _ANSWERS.get(record.state)
        or f"no answer: it {problems[record.entry.id]}"
        for record in survey.selection_of(library).records
    }


if __name__ == "__main__":
    question, output, library, *rest = sys.argv[1:]
    answer = declared(library) if question == "declared" else probed(library, *rest)
    Path(output).write_text(json.dumps(answer), encoding="utf-8")
