"""What the matrix saw, in `results/<library>.json`."""

from __future__ import annotations

import fcntl
import json
import os
from typing import Any

from autopatch import write_atomically

from .environments import HERE, ROOT

# By environment and patch name: off, verdict, selected, perhaps probe and detail, and the hashes of
# the code that was measured.
Results = dict[str, dict[str, dict[str, Any]]]


def load(library: str) -> Results:
    path = HERE / f"results/{library}.json"
    results: Results = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return results


def save(library: str, environment: str, rows: dict[str, dict[str, Any]]) -> None:
    """Merge with what other runs have stored meanwhile."""
    folder = os.open(HERE / "results", os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        results = load(library)
        results.setdefault(environment, {}).update(rows)
        names = patch_names(library)
        text = as_text(
            {
                name: {patch: row for patch, row in seen.items() if patch in names}
                for name, seen in results.items()
            }
        )
        write_atomically(HERE / f"results/{library}.json", text.encode())
    finally:
        os.close(folder)


def as_text(results: Results) -> str:
    """JSON with one result a line, for diffs."""
    blocks = [
        f"{json.dumps(name)}: {{\n"
        + ",\n".join(
            f" {json.dumps(key)}: {json.dumps(row, sort_keys=True)}"
            for key, row in sorted(results[name].items())
        )
        + "\n}"
        for name in sorted(results)
    ]
    return "{\n" + ",\n".join(blocks) + "\n}\n"


def patch_names(library: str) -> list[str]:
    return sorted(path.parent.name for path in (ROOT / "patches" / library).glob("*/patch.py"))
