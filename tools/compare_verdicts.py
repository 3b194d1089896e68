"""Fail unless `autopatch verify --json`, on stdin, gives the verdicts that the matrix recorded.

    autopatch verify --json jax | python -m tools.compare_verdicts jax 0.7.2

`verify` itself exits 0 on `cannot-tell` and `unpatched`, which would let a dead patch pass CI.
"""

from __future__ import annotations

import json
import sys

from .matrix import store


def main(library: str, release: str) -> int:
    rows = {row["id"]: row for row in json.load(sys.stdin)["patches"]}
    recorded = store.load(library)[release]
    differences = 0
    for patch_id, row in rows.items():
        expected = recorded[patch_id.partition(".")[2]]["verdict"]
        if row["verdict"] == expected and expected not in ("broken", "unpatched"):
            print(f"{expected:<13}{row['id']}")
        else:
            print(f"{row['verdict']:<13}{row['id']}: EXPECTED {expected}. {row['detail']}")
            differences += 1
    return 1 if differences or not rows else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
