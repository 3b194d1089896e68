"""Showing the edited text to all that read source: inspect, pdb, tracebacks and compilers."""

from __future__ import annotations

import linecache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_texts: dict[str, _GetSource] = {}
_is_installed = False


class _GetSource:
    """A loader's `get_source`. The text is made when it is first asked for, as it seldom is."""

    def __init__(self, text: str | Callable[[], str]) -> None:
        self.text = text

    def __call__(self, name: str = "") -> str:
        try:
            return self.text if isinstance(self.text, str) else self.text()
        except KeyError:  # The library was uninstalled meanwhile.
            return ""

    def __reduce__(self) -> tuple[Any, ...]:
        return _GetSource, (self(),)  # Specs get pickled with their loaders.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _GetSource) and other() == self()


def serve(path: str, loader: Any, text: Callable[[], str]) -> None:
    _texts[path] = loader.get_source = _GetSource(text)
    linecache.cache.pop(path, None)
    _outlive_clearcache()


def withdraw(path: str, loader: Any) -> None:
    _texts.pop(path, None)
    vars(loader).pop("get_source", None)
    linecache.cache.pop(path, None)


def _outlive_clearcache() -> None:
    global _is_installed
    if _is_installed:
        return
    _is_installed = True
    read_from_disk = linecache.updatecache

    def updatecache(filename: str, module_globals: Any = None) -> list[str]:
        text = _texts[filename]() if filename in _texts else ""
        if not text:
            return read_from_disk(filename, module_globals)
        # Not splitlines(), which also splits at a form feed.
        lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
        # With no date, `checkcache` leaves the entry alone.
        linecache.cache[filename] = (len(text), None, lines, filename)
        return lines

    linecache.updatecache = updatecache
