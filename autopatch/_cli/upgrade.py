"""`autopatch upgrade`: what becomes of the team's patches on other releases of their libraries."""

from __future__ import annotations

import argparse
import contextlib
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._authoring import folders, rewriting, sources, target
from .._authoring.search.trials import Trials
from .._authoring.stack import diffs_of
from .._authoring.target import Target
from .._authoring.upgrade import fates, releases
from .._authoring.upgrade.fates import CONFLICT, CONTAINED, LOST, OBSOLETE, REFRESH, Fate
from .._authoring.upgrade.proving import Prover
from .._base.report import UsageError
from .._base.versions import normalize, parse
from .._catalogue import described, entries
from .._select.settings import Settings
from . import terminal
from .common import end_like_ctrl_c, print_json, spare_the_syntax_trees, stdout_reserved
from .parser import Parser, add_into, positive

_FETCH_SECONDS = 900
_BUILT_IN = {
    "starts": "starts to apply",
    "stops": "stops applying",
    "probes": "is left to its probe",
}


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser(
        prog="autopatch upgrade",
        description="Say what becomes of your patches on the installed releases, by their text and"
        " their reproducers. With versions, it downloads those releases, and installs nothing.",
    )
    add = parser.add_argument
    add("pins", nargs="*", metavar="LIBRARY==VERSION", help="preview these releases")
    add("--write", action="store_true", help="refresh and delete the patches that need it")
    add_into(parser)
    add("--timeout", type=positive, default=300, metavar="SECONDS", help="for each reproducer")
    add("--json", action="store_true", help="print JSON")
    options: argparse.Namespace = parser.parse_intermixed_args(argv)
    return options


def main(argv: list[str]) -> int:
    options = _parse(argv)
    pins = dict(map(_pin, options.pins))
    catalogue = (
        folders.catalogue(options.into) if options.into or not pins else folders.only_catalogue()
    )
    if catalogue and not catalogue.is_dir():
        raise UsageError(f"there is no folder {catalogue}")
    end_like_ctrl_c()
    spare_the_syntax_trees()
    with (
        contextlib.closing(Trials(math.inf)) as trials,
        terminal.findings(sys.stderr) as (_, say),
        stdout_reserved(),
    ):
        pairs = _previewed(pins, trials, say) if pins else _installed(catalogue)
        found = [e for _, after in pairs if catalogue for e in fates.fates_of(after, catalogue)]
        if not pins:
            Prover(found, trials, options.timeout).settle(say)
        built_in = [
            {
                "id": entry.id,
                "change": change,
                "title": described.title(entry.text),
                "since": str(before),
            }
            for before, after in pairs
            for entry, change in releases.built_in_changes(before, after)
        ]
    rows = [_row(fate) for fate in found]
    is_written = bool(options.write and catalogue and _write(catalogue, found))
    if options.json:
        print_json(patches=rows, built_in=built_in, written=is_written)
    else:
        _print(rows, built_in, is_written)
        _advise(found, catalogue, is_written, options.pins)
    return int(any(fate.state in (CONFLICT, LOST) for fate in found))


def _pin(word: str) -> tuple[str, tuple[Target, str]]:
    name, _, version = (part.strip() for part in word.partition("=="))
    if not (name and parse(version)):
        raise UsageError(f"{word!r} is not LIBRARY==VERSION, as in jax==0.7.2")
    known = filter(None, map(target.installed, entries.libraries()))
    library = next((e for e in known if normalize(e.distribution) == normalize(name)), None)
    library = library or target.named(name)
    return normalize(library.distribution), (library, version)


def _previewed(
    pins: dict[str, tuple[Target, str]], trials: Trials, say: Callable[[str], None]
) -> list[tuple[Target, Target]]:
    versions, pairs = {name: version for name, (_, version) in pins.items()}, []
    for library, version in pins.values():
        index = sources.Index(library, trials.scratch, lambda: _FETCH_SECONDS, say)
        pairs.append((library, releases.supposed(library, versions, index.release(version).root)))
    return pairs


def _installed(catalogue: Path | None) -> list[tuple[Target, Target]]:
    """Each library as it was before, where that is on record, and as it is."""
    own = (
        {path.parent.parent.name for path in catalogue.glob("*/*/patch.py")} if catalogue else set()
    )
    pairs = []
    for name in sorted({*own, *entries.libraries()}):
        if library := target.installed(name):
            earlier = releases.earlier_version(library, catalogue)
            versions = {normalize(library.distribution): earlier} if earlier else {}
            pairs.append((releases.supposed(library, versions), library))
        elif name in own:
            print(f"{name} is not installed, so its patches are not judged", file=sys.stderr)
    return pairs


def _write(catalogue: Path, found: list[Fate]) -> bool:
    texts = {e.folder / diffs_of(e.record)[0].name: e.diff for e in found if e.state == REFRESH}
    deleted = [fate.folder for fate in found if fate.state in (CONTAINED, OBSOLETE)]
    if texts or deleted:
        rewriting.rewrite(catalogue, texts, deleted)
    return bool(texts or deleted)


def _row(fate: Fate) -> dict[str, Any]:
    entry = fate.record.entry
    return {
        "id": entry.id,
        "version": fate.target.version,
        "state": fate.state,
        "detail": fate.detail,
        "title": described.title(entry.text),
        "folder": entry.folder,
    }


def _print(rows: list[dict[str, Any]], built_in: list[dict[str, str]], is_written: bool) -> None:
    done = {REFRESH: "refreshed", CONTAINED: "deleted", OBSOLETE: "deleted"} if is_written else {}
    heading = None
    for row in rows:
        if heading != (heading := f"On {row['id'].partition('.')[0]} {row['version']}:"):
            print(heading)
        remarks = "; ".join(filter(None, [row["detail"], done.get(row["state"])]))
        print(
            f"  {terminal.label(row['state'], 13)}{row['id']}  {terminal.fitted(remarks)}".rstrip()
        )
    if not rows:
        print("You have no patches of your own to judge.")
    for row in built_in:
        if heading != (heading := f"\nBuilt in, since {row['since']}:"):
            print(heading)
        print(terminal.fitted(f"  {row['id']} {_BUILT_IN[row['change']]}"))


def _advise(found: list[Fate], catalogue: Path | None, is_written: bool, pins: list[str]) -> None:
    lines = []
    if not is_written and any(fate.state in (REFRESH, CONTAINED, OBSOLETE) for fate in found):
        lines.append("Add --write to refresh those that need it, and to delete those that can go.")
    if stuck := [e.record.entry.id for e in found if e.state == CONFLICT and diffs_of(e.record)]:
        first = "Once it is installed, run `autopatch upgrade` to see which bugs are gone. "
        lines.append(
            f"{first * bool(pins)}Settle a conflict with `autopatch edit --resolve {stuck[0]}`."
        )
    if is_written and catalogue:
        lines += [f"The folder now fits {' '.join(pins)}, so install that."] * bool(pins)
        lines += filter(None, [folders.advice(catalogue)])
        lines += ["A lock is in force: run `autopatch lock` again."] * bool(Settings().lock)
    if lines:
        print("", *lines, sep="\n")
