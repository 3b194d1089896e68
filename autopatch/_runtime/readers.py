"""Showing the edited text to all that read source: inspect, compilers, tracebacks and pdb."""

from __future__ import annotations

import _thread
import linecache
import sys

from .loader import call_after

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_texts: dict[str, _GetSource] = {}  # by path


class _GetSource:
    """A loader's `get_source`. The text is seldom asked for, so it is made only then."""

    def __init__(self, text: str | Callable[[], str]) -> None:
        self.text = text

    def __call__(self, name: str = "") -> str:
        try:
            self.text = self.text if isinstance(self.text, str) else self.text()
        except KeyError:  # The library was uninstalled meanwhile.
            return ""
        return self.text

    def __reduce__(self) -> tuple[Any, ...]:
        return _GetSource, (self(),)  # Specs get pickled with their loaders.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _GetSource) and other() == self()


def serve(path: str, loader: Any, text: Callable[[], str]) -> None:
    is_first, _texts[path] = not _texts, _GetSource(text)
    if hasattr(loader, "path"):  # pytest has one loader for all modules.
        loader.get_source = _texts[path]
    linecache.cache.pop(path, None)
    if is_first:
        _mend_linecache()
        call_after("pdb", _mend_pdb)
        if hasattr(sys.modules.get("pdb"), "find_function"):
            _mend_pdb(sys.modules["pdb"])
        if sys.version_info < (3, 13):
            _mend_uncaught_tracebacks()


def _mend_linecache() -> None:
    """An entry in its cache would not outlive `clearcache()`, which torch's compiler calls."""
    read_from_disk = linecache.updatecache

    def updatecache(filename: str, module_globals: Any = None) -> list[str]:
        if not (text := filename in _texts and _texts[filename]()):
            return read_from_disk(filename, module_globals)
        lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
        # `checkcache` leaves an entry without a date alone.
        linecache.cache[filename] = (len(text), None, lines, filename)
        return lines

    linecache.updatecache = updatecache


def _mend_pdb(pdb: Any) -> None:
    """For `break module.function`, pdb looks for the line in the file on disk."""
    find_on_disk = pdb.find_function

    def find_function(name: str, filename: str) -> Any:
        for number, line in enumerate(
            linecache.getlines(filename) if filename in _texts else (), 1
        ):
            if line.startswith(f"def {name}("):
                return name, filename, number
        return find_on_disk(name, filename)

    pdb.find_function = find_function


def _mend_uncaught_tracebacks() -> None:
    """Before Python 3.13 they are printed by C code, which reads the file on disk."""
    print_in_c, print_for_thread_in_c = sys.__excepthook__, _thread._excepthook

    def has_printed(title: str, *error: Any) -> bool:
        import traceback

        text = "".join(traceback.format_exception(*error))
        return any(f'"{path}"' in text for path in _texts) and bool(sys.stderr.write(title + text))

    def excepthook(*error: Any) -> None:
        if not (sys.stderr and has_printed("", *error)):
            print_in_c(*error)

    def thread_excepthook(args: Any) -> None:
        title = f"Exception in thread {getattr(args.thread, 'name', '')}:\n"
        if args.exc_type is SystemExit or not (sys.stderr and has_printed(title, *args[:3])):
            print_for_thread_in_c(args)

    # The saved originals are replaced too, since programs compare with them and call them.
    ours = {id(print_in_c): excepthook, id(print_for_thread_in_c): thread_excepthook}
    for module in (sys, _thread, sys.modules.get("threading")):
        for name in ("excepthook", "__excepthook__", "_excepthook"):
            if hook := ours.get(id(getattr(module, name, None))):
                setattr(module, name, hook)
