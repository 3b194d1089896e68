"""Verdicts that were reached before, so that a run goes on where the last one stopped."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import sys
from pathlib import Path

from ..._base import cache
from ..._base.atomic import write_atomically
from .history import History
from .judging import Judgement


class Memory:
    """A verdict holds for one release, one set of installed packages, and one judge."""

    def __init__(self, history: History, *settings: object) -> None:
        packages = sorted(
            path.name for entry in sys.path[1:] for path in Path(entry).glob("*.*-info")
        )
        library = sorted(
            (str(path), path.stat().st_size, path.stat().st_mtime)
            for root in map(Path, history.target.copy.roots)
            for path in (root.rglob("*.py") if root.is_dir() else [root])
        )
        judge = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        facts = (history.release, sys.version, packages, library, judge, settings)
        key = hashlib.sha256(os.fsencode(repr(facts))).hexdigest()[:20]
        home = cache.private_folder()
        self.folder = Path(home, "backport", f"{history.target.library}-{key}") if home else None

    def recall(self, commit: str) -> Judgement | None:
        if self.folder:
            with contextlib.suppress(OSError, ValueError, TypeError):  # It is judged again.
                return Judgement(*json.loads((self.folder / f"{commit}.json").read_bytes()))
        return None

    def keep(self, commit: str, judgement: Judgement) -> None:
        if self.folder:
            with contextlib.suppress(OSError):  # A full disk costs only time.
                self.folder.mkdir(parents=True, exist_ok=True)
                write_atomically(self.folder / f"{commit}.json", json.dumps(judgement).encode())
