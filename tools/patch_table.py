"""python -m tools.patch_table: write docs/patches.md and autopatch/_catalogue/measured.json."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from autopatch._base.atomic import write_atomically
from autopatch._base.versions import Version, parse
from autopatch._catalogue import described
from autopatch._catalogue import entries as catalogue
from autopatch._cli.common import releases
from autopatch._patch.declaration import Declaration

from .matrix import hashes, store
from .matrix.environments import HERE, ROOT, environments, libraries, read_toml

INTRODUCTION = """\
# Patches

<!-- Written by `python -m tools.patch_table` from patches/ and tools/matrix/. Do not edit. -->

`python -m autopatch explain ID` tells a patch's whole story, and lists the affected pre-releases
too. An opt-in patch is applied only when `AUTOPATCH_ENABLE` names it. *Fixed in* is the first
published release measured clean after the last affected one. *Confirmed* counts the environments in
which the reproducer failed with the patch off and passed with it on; "CPU" means x86-64 Linux with
no GPU. A result counts only while the fix and the reproducer are the ones that were measured.
[Testing](testing.md) has the method, and [Libraries](libraries.md) the limits, and the bugs
that were left out, with the reasons.
"""


def built_in_entries(library: str) -> list[catalogue.Entry]:
    folder = str(ROOT / "patches" / library)
    return [catalogue.Entry(library, name, folder, True) for name in store.patch_names(library)]


def measured_releases(library: str) -> list[str]:
    results = store.load(library)
    names = [each.name for each in environments(library) if not each.is_variant]
    return sorted(filter(results.get, names), key=lambda name: Version(name).key)


def _fixed_in(library: str, patch: Declaration, seen: dict[str, dict[str, Any]]) -> str:
    finals = [name for name in measured_releases(library) if Version(name).is_final]
    affected = [index for index, name in enumerate(finals) if patch.is_affected(parse(name))]
    if not affected:
        return "-"
    # A variant's name starts with its release. Some bugs can show only in a variant.
    clean = {name.partition("-")[0] for name, row in seen.items() if row["off"] == "clean"}
    return next((name for name in finals[affected[-1] + 1 :] if name in clean), "not yet")


def _affects(patch: Declaration) -> str:
    affects = [
        specifier.text
        for specifier in patch.affected
        if not any(op == "==" and not bound.is_final for op, bound in specifier.clauses)
    ]
    finals = patch.replace(affects=affects)
    return f"`{releases(finals)}`" if patch.affects else "git trees only"


def confirmation(
    cpu: Iterable[dict[str, Any]], gpu: dict[str, Any] | None, code: dict[str, str]
) -> str:
    """Where the patch was confirmed. A result of other code than today's confirms nothing."""
    fixed = [hashes.is_current(row, code) for row in cpu if row["verdict"] == "fixed"]
    confirmed = [f"CPU ({sum(fixed)})"] * any(fixed)
    outdated = [f"CPU ({fixed.count(False)})"] * (not all(fixed))
    if gpu:
        (confirmed if hashes.is_current(gpu, code) else outdated).append(f"GPU ({gpu['on']})")
    cell = ", ".join(confirmed) or "nowhere"
    return f"{cell}; unconfirmed since a change: {', '.join(outdated)}" if outdated else cell


def _row(entry: catalogue.Entry, results: store.Results, gpu: dict[str, Any]) -> str:
    patch = entry.declaration()
    assert patch, f"{entry.id} must write its fields as literals"
    seen = {name: rows[entry.name] for name, rows in results.items() if entry.name in rows}
    code = hashes.of_patch(Path(entry.folder))
    cells = [
        f"[`{entry.name}`](../patches/{entry.library}/{entry.name}/patch.py)",
        described.title(entry.text)
        + (f" ([upstream]({patch.upstream}))" if patch.upstream else ""),
        patch.kind + (", opt-in" if patch.opt_in else ""),
        _affects(patch),
        _fixed_in(entry.library, patch, seen),
        confirmation(seen.values(), gpu.get(entry.name), code),
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _section(library: str) -> str:
    results, gpu = store.load(library), read_toml(HERE / f"gpu/{library}.toml")
    variants = [each.name for each in environments(library) if each.is_variant]
    measured = f"Measured on {', '.join(measured_releases(library))}"
    if count := sum(name in results for name in variants):
        measured += f", and in {count} [more environments](../tools/matrix/releases/{library}.toml)"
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
        ROOT / "autopatch/_catalogue/measured.json": "{\n" + ",\n".join(measured) + "\n}\n",
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        write_atomically(path, text.encode())
