"""Names and metadata of distributions."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Answer = TypeVar("Answer")


def normalize(name: str) -> str:
    """The spelling of PEP 503."""
    name = name.lower().replace("_", "-").replace(".", "-")
    while "--" in name:
        name = name.replace("--", "-")
    return name


def matches(pattern: str, name: str) -> bool:
    """Whether a normalized name is the pattern, or starts with what precedes its `*`."""
    pattern = normalize(pattern)
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern


def ask_metadata(question: Callable[[Any], Answer]) -> Answer:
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
