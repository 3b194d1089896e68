"""Other releases in the place of the installed one, and the built-in patches of each."""

from __future__ import annotations

import collections
import contextlib
from importlib.machinery import ModuleSpec
from pathlib import Path

from ..._base.versions import normalize
from ..._catalogue import described, entries, lockfile
from ..._select.installed import Copy
from ..._select.selection import Selection
from ..._select.settings import Settings
from ..target import Target


class _Supposed(Copy):
    """`versions` are by distribution. The others are as installed."""

    def __init__(self, installed: Copy, roots: list[str], versions: dict[str, str]) -> None:
        super().__init__(ModuleSpec(installed.library, None))
        self.installed, self.roots, self.versions = installed, roots, versions

    def version(self, distribution: str) -> str | None:
        return self.versions.get(normalize(distribution)) or self.installed.version(distribution)

    def neighbour_version(self, distribution: str) -> str | None:
        named = self.versions.get(normalize(distribution))
        return named or self.installed.neighbour_version(distribution)


def supposed(target: Target, versions: dict[str, str], root: Path | None = None) -> Target:
    roots = [str(root)] if root else target.copy.roots
    return target._replace(copy=_Supposed(target.copy, roots, versions))


def earlier_version(target: Target, catalogue: Path | None) -> str | None:
    """The one in the lock, or else the one that most of the team's patches were made for."""
    found, lock = [], Settings().lock
    with contextlib.suppress(lockfile.LockError):  # `status` and `lock` say what is wrong with it.
        lines = lockfile.read(lock).patches.items() if lock else ()
        found = [line[0] for name, line in lines if name.startswith(f"{target.library}.")]
    for path in catalogue.glob(f"{target.library}/*/patch.py") if catalogue and not found else ():
        found += filter(None, [described.made_for(path.read_bytes(), target.library)])
    return next((version for version, _ in collections.Counter(found).most_common(1)), None)


def built_in_changes(before: Target, after: Target) -> list[tuple[entries.Entry, str]]:
    """Those that start or stop applying, and those for which a probe will decide."""
    old, new = _built_in(before), _built_in(after)
    words = {"version": "starts", None: "stops"}
    return [
        (entry, words.get(basis, "probes"))
        for name, (entry, basis) in new.items()
        if basis != old[name][1] and (basis != "version" or not old[name][1])
    ]


def _built_in(target: Target) -> dict[str, tuple[entries.Entry, str | None]]:
    settings = Settings(entries.sources())
    settings.lock = None
    found = [each for each in entries.entries(target.library) if each.is_built_in]
    selection = Selection(target.library, target.copy, settings, [])
    records = map(selection.decide_by_text, found)
    return {each.entry.id: (each.entry, each.basis) for each in records}
