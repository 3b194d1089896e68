"""The slow way to a version, for editable installs, zip archives and eggs."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from .._base import disk
from .._base.distributions import ask_metadata


def version_in(name: str, folders: list[str]) -> str | None:
    return _version(name, folders, lambda found: True)


def editable_version(name: str, roots: list[str], folders: list[str]) -> str | None:
    return _version(name, folders, lambda found: any(_is_source(found, root) for root in roots))


def _version(name: str, folders: list[str], suits: Callable[[Any], bool]) -> str | None:
    def first(metadata: Any) -> str | None:
        candidates = metadata.distributions(name=name, path=folders)
        return next((found.metadata["Version"] for found in candidates if suits(found)), None)

    try:
        return ask_metadata(first)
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
