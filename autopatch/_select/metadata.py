"""The slow way to a version, for editable installs, zip archives and eggs."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from .._base import disk


def version_in(name: str, folders: list[str]) -> str | None:
    return _version(name, folders, lambda found: True)


def editable_version(name: str, roots: list[str], folders: list[str]) -> str | None:
    return _version(name, folders, lambda found: any(_is_source(found, root) for root in roots))


def _version(name: str, folders: list[str], suits: Callable[[Any], bool]) -> str | None:
    def first(metadata: Any) -> str | None:
        candidates = metadata.distributions(name=name, path=folders)
        return next((found.metadata["Version"] for found in candidates if suits(found)), None)

    try:
        return _ask_metadata(first)
    except (ImportError, OSError, ValueError, LookupError, TypeError, AttributeError, Warning):
        return None  # Corrupt metadata tells no version, and pip's builds lack the reader.


def _is_source(found: Any, root: str) -> bool:
    origin = json.loads(found.read_text("direct_url.json") or "{}")
    if not origin.get("dir_info", {}).get("editable"):
        return False
    project = unquote(urlsplit(origin["url"]).path)
    return disk.is_inside(
        os.path.realpath(root), project.lstrip("/") if os.name == "nt" else project
    )


def _ask_metadata(question: Callable[[Any], str | None]) -> str | None:
    """Call `question(importlib_metadata)`, and leave the process as it was.

    Importing that package adds a finder to sys.meta_path, and takes `find_distributions` off the
    standard one. Raises ImportError where it is not installed.
    """
    is_new = "importlib_metadata" not in sys.modules
    finders: list[Any] = list(sys.meta_path)
    searches = [(each, getattr(each, "__dict__", {}).get("find_distributions")) for each in finders]
    try:
        import importlib_metadata

        return question(importlib_metadata)
    finally:
        if is_new:
            for finder in list(sys.meta_path):
                if type(finder).__module__ == "importlib_metadata" and finder not in finders:
                    sys.meta_path.remove(finder)
            for finder, search in searches:
                if search and "find_distributions" not in vars(finder):
                    finder.find_distributions = search
            for name in list(sys.modules):
                if name.partition(".")[0] == "importlib_metadata":
                    del sys.modules[name]
