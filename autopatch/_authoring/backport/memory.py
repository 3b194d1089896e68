"""Verdicts that were reached before, so that a run goes on where the last one stopped."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.util
import json
import os
import sys
from pathlib import Path

import importlib_metadata

from ..._base import cache
from ..._base.atomic import write_atomically
from .bench import Bench
from .history import History
from .judging import Judgement


class Memory:
    """A verdict holds for one release and one judge, while the packages that it met stay."""

    def __init__(self, history: History, *settings: object) -> None:
        library = sorted(
            (str(path), path.stat().st_size, path.stat().st_mtime)
            for root in map(Path, history.target.copy.roots)
            for path in (root.rglob("*.py") if root.is_dir() else [root])
        )
        judge = [path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("*/*.py"))]
        facts = (history.release, sys.version, library, judge, settings)
        key = hashlib.sha256(os.fsencode(repr(facts))).hexdigest()[:20]
        home = cache.private_folder()
        self.folder = Path(home, "backport", f"{history.target.library}-{key}") if home else None
        self._owners = importlib_metadata.packages_distributions()
        self._versions = functools.cache(self._versions_of)

    def _versions_of(self, module: str) -> list[str]:
        return sorted(map(importlib_metadata.version, self._owners.get(module, ())))

    def recall(self, commit: str) -> Judgement | None:
        if self.folder:
            with contextlib.suppress(OSError, ValueError, TypeError):  # It is judged again.
                fields, met, missed = json.loads((self.folder / f"{commit}.json").read_bytes())
                is_as_it_was = all(self._versions(name) == each for name, each in met.items())
                if is_as_it_was and not any(map(importlib.util.find_spec, missed)):
                    return Judgement(*fields)
        return None

    def keep(self, commit: str, judgement: Judgement, bench: Bench) -> None:
        met = {name: self._versions(name) for name in bench.imported if name in self._owners}
        missed = [
            name
            for name in bench.missed
            if name.isidentifier() and not importlib.util.find_spec(name)
        ]
        if self.folder:
            with contextlib.suppress(OSError):  # A full disk costs only time.
                self.folder.mkdir(parents=True, exist_ok=True)
                data = json.dumps([judgement, met, missed]).encode()
                write_atomically(self.folder / f"{commit}.json", data)
