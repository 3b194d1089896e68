"""Stops the import of a patched library where these patches are installed, but cannot work.

It loads only then. The patches cannot require autopatch, as any package may take that name.
"""

from __future__ import annotations

import os
import sys


def watch(name: str, libraries: list[str], link: str, is_strict: bool) -> None:
    """`link` is the folder of an editable install."""
    if os.environ.get("AUTOPATCH_DISABLE", "").strip().lower() in ("1", "true", "yes", "on", "all"):
        return
    word = os.environ.get("AUTOPATCH_STRICT", "").strip().lower()
    stops = word not in ("0", "false", "no", "off") if word else is_strict
    is_gone = bool(link) and not os.path.isdir(link)
    why = (
        f"their folder {link} is gone; install it again"
        if is_gone
        else "autopatch is not installed"
    )
    problem = (
        f"The patches of {name} are not in force: {why}. AUTOPATCH_DISABLE=1 runs without them."
    )
    watched = {*libraries, *(os.listdir(link) if link and not is_gone else ())}
    if is_gone:  # Nothing tells any more which libraries it has gained since it was installed.
        print(problem, file=sys.stderr)

    class Finder:
        @staticmethod
        def find_spec(module: str, path: object = None, target: object = None) -> None:
            # autopatch may have started since, from another site-packages.
            if module in watched and (
                is_gone or not hasattr(sys.modules.get("autopatch"), "_start")
            ):
                if stops:
                    raise RuntimeError(problem)
                watched.discard(module)
                print(problem, file=sys.stderr)

    sys.meta_path.insert(0, Finder)
