"""The names under which a dependency file may speak of a library that has patches."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from .._base.versions import name_matches, normalize
from .._catalogue import entries, patch_files
from .._catalogue.entries import Entry
from .._patch.declaration import Declaration

# "same": its version is the library's. "fork": it installs other code under the library's import
# name. "companion": it shows that the library is used, but holds none of the patched code.
Role = Literal["same", "fork", "companion"]

# What no `library.py` says, since the engine never meets it: conda's names, and companions.
_OTHER_NAMES: dict[str, dict[Role, tuple[str, ...]]] = {
    "jax": {"companion": ("jaxlib", "jax-cuda*", "jax-rocm*")},
    "torch": {
        "same": ("pytorch", "pytorch-cpu", "pytorch-gpu"),
        "companion": ("libtorch", "pytorch-cuda", "torchvision", "torchaudio"),
    },
    "triton": {"fork": ("torchtriton",)},
}


class Relation(NamedTuple):
    distribution: str
    role: Role


def distribution(entry: Entry, patch: Declaration) -> str:
    return normalize(patch.distribution or entry.library)


class Libraries:
    def __init__(self, patches: list[tuple[Entry, Declaration]]) -> None:
        self.import_names = {distribution(entry, patch): entry.library for entry, patch in patches}
        required = {normalize(name) for _, patch in patches for name in patch.requires}
        names = sorted({*self.import_names, *required})
        self._relations = {name: Relation(name, "same") for name in names}
        for name in names:
            folder = entries.built_in_folder(self.import_names.get(name, name.replace("-", "_")))
            facts = patch_files.library_in(folder)
            others = _OTHER_NAMES.get(name, {}).items()
            known: dict[Role, Sequence[str]] = {"same": facts.parts, "fork": facts.forks}
            for role, patterns in (*known.items(), *others):
                for pattern in patterns:
                    self._relations.setdefault(normalize(pattern), Relation(name, role))
        spellings = (
            re.escape(pattern).replace(r"\-", "[-_.]").replace(r"\*", r"[\w-]*")
            for pattern in sorted(self._relations, key=len, reverse=True)
        )
        # Any of the names, in any spelling.
        self.pattern = re.compile("|".join(spellings) or "(?!)", re.I)

    def relation(self, name: str) -> Relation | None:
        """Of a normalized name."""
        if not self.pattern.fullmatch(name):
            return None
        patterns = (
            each for pattern, each in self._relations.items() if name_matches(pattern, name)
        )
        return self._relations.get(name) or next(patterns, None)

    def distribution_of(self, name: str) -> str:
        found = (each for each, library in self.import_names.items() if normalize(library) == name)
        return name if name in self.import_names else next(found, name)
