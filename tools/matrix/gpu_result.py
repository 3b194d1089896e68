"""python -m tools.matrix.gpu_result MACHINE ID ...: record patches that a GPU has just confirmed.

The matrix runs without a GPU, so these results are entered after a run of `autopatch verify` there.
"""

from __future__ import annotations

import argparse
import json
from typing import Any

from autopatch import write_atomically

from . import hashes, store
from .environments import HERE, ROOT, read_toml

HEADER = "# Written by `python -m tools.matrix.gpu_result`, with the hashes of the code that ran.\n"


def save(library: str, rows: dict[str, Any]) -> None:
    lines = []
    for name in sorted(rows.keys() & store.patch_names(library)):
        fields = ", ".join(f"{key} = {json.dumps(value)}" for key, value in rows[name].items())
        lines.append(f"{name} = {{ {fields} }}\n")
    write_atomically(HERE / f"gpu/{library}.toml", "".join([HEADER, *lines]).encode())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.matrix.gpu_result", description=__doc__)
    parser.add_argument("machine", help='the card and the release, such as "H100, torch 2.11.0"')
    parser.add_argument("ids", nargs="+", metavar="ID")
    options = parser.parse_args()
    for patch_id in options.ids:
        library, _, name = patch_id.partition(".")
        if name not in store.patch_names(library):
            parser.error(f"no patch is named {patch_id}")
        code = hashes.of_patch(ROOT / "patches" / library / name)
        row = {"on": options.machine, "fix": code["fix"], "reproducer": code["reproducer"]}
        save(library, read_toml(HERE / f"gpu/{library}.toml") | {name: row})


if __name__ == "__main__":
    main()
