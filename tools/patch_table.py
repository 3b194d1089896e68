"""python -m tools.patch_table: write docs/patches.md and autopatch/measured.json."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from autopatch import Patch, _catalogue, _declared
from autopatch._atomic import write_atomically
from autopatch._cli.common import releases
from autopatch._selection import is_affected
from autopatch._versions import Version

from .matrix import store
from .matrix.environments import HERE, ROOT, environments, libraries, read_toml

INTRODUCTION = """\
# Patches

<!-- Written by `python -m tools.patch_table` from patches/ and tools/matrix/. Do not edit. -->

`python -m autopatch explain ID` tells a patch's whole story. An opt-in patch is applied only when
`AUTOPATCH_ENABLE` names it. *Fixed in* is the first measured release after the last one that shows
the bug. *Confirmed* counts the environments in which the reproducer failed with the patch off and
passed with it on; "CPU" means x86-64 Linux with no GPU. [Testing](testing.md) has the method.
"""


def built_in_entries(library: str) -> list[_catalogue.Entry]:
    folder = str(ROOT / "patches" / library)
    return [_catalogue.Entry(library, name, folder) for name in store.patch_names(library)]


def measured_releases(library: str) -> list[str]:
    results = store.load(library)
    names = [each.name for each in environments(library) if not each.is_variant]
    return sorted(filter(results.get, names), key=lambda name: Version(name).key)


def _fixed_in(library: str, patch: Patch, seen: dict[str, dict[str, Any]]) -> str:
    finals = [name for name in measured_releases(library) if Version(name).is_final]
    evidence = [(name, seen[name]["off"]) for name in finals if name in seen]
    showing = [index for index, (_, off) in enumerate(evidence) if off == "shows"]
    if patch.requires or not showing:
        # The bug needs a neighbour or a git tree, so a clean release is no sign of a fix.
        showing = [index for index, (name, _) in enumerate(evidence) if is_affected(patch, name)]
    if not showing:
        return "-"
    return next((name for name, off in evidence[showing[-1] + 1 :] if off == "clean"), "not yet")


def _row(entry: _catalogue.Entry, results: store.Results, gpu: dict[str, object]) -> str:
    patch = _declared.declaration(entry)
    assert patch, f"{entry.id} must write its fields as literals"
    seen = {name: rows[entry.name] for name, rows in results.items() if entry.name in rows}
    fixed = sum(row["verdict"] == "fixed" for row in seen.values())
    confirmed = [f"CPU ({fixed})"] * bool(fixed)
    confirmed += [f"GPU ({gpu[entry.name]})"] if entry.name in gpu else []
    cells = [
        f"[`{entry.name}`](../patches/{entry.library}/{entry.name}/patch.py)",
        _declared.title(entry) + (f" ([upstream]({patch.upstream}))" if patch.upstream else ""),
        patch.kind + (", opt-in" if patch.opt_in else ""),
        f"`{releases(patch)}`" if patch.affects else "git trees only",
        _fixed_in(entry.library, patch, seen),
        ", ".join(confirmed) or "nowhere",
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _section(library: str) -> str:
    results, gpu = store.load(library), read_toml(HERE / f"gpu/{library}.toml")
    variants = [each.name for each in environments(library) if each.is_variant]
    measured = f"Measured on {', '.join(measured_releases(library))}"
    if variants := [name for name in variants if name in results]:
        measured += f"; and on {', '.join(variants)}"
    lines = [
        f"## {library}\n\n{measured}.\n",
        f"| `{library}.` | Symptom | Kind | Affects | Fixed in | Confirmed |",
        "|---|---|---|---|---|---|",
        *(_row(entry, results, gpu) for entry in built_in_entries(library)),
    ]
    return "\n".join(lines) + "\n"


def generated_files() -> dict[Path, str]:
    measured = [
        f" {json.dumps(library)}: {json.dumps(measured_releases(library))}"
        for library in libraries()
    ]
    return {
        ROOT / "docs/patches.md": "\n".join([INTRODUCTION, *map(_section, libraries())]),
        ROOT / "autopatch/measured.json": "{\n" + ",\n".join(measured) + "\n}\n",
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        write_atomically(path, text.encode())
