"""Fixes known bugs in pinned releases of libraries, as they are imported. PYTEST_DONT_REWRITE"""

# Every Python process in the environment loads this module, and no other of ours until a watched
# library is imported. So it holds the finder alone, and imports only what `site` already has.
# Each function here costs every start-up about 25,000 instructions just to define.
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._api import *

__all__ = [
    "AutopatchError",
    "AutopatchWarning",
    "Patch",
    "digest",
    "install",
    "require",
    "status",
    "when_imported",
]

_ON = ("1", "true", "yes", "on", "all")
_HOME = __path__[0][: -len("/autopatch")]

_libraries: "set[str]" = set()  # those that have patches
_starting: "set[str]" = set()  # libraries whose patches are being selected
_selections: "dict[str, Any]" = {}  # by library; the engine fills it
_watched: "set[str]" = set()  # module names
_watched_files: "set[str]" = set()  # ends of paths
_anchored: "dict[str, str]" = {}
_started = False
_scanned_path: "list[str]" = []


class _Finder:
    @staticmethod
    def find_spec(name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        spec = None
        if name in _watched or _watched_files or _starting:
            if name == "sitecustomize":
                # `site` asks for it last, when every site-packages is on sys.path.
                if _started and sys.path != _scanned_path:
                    _scan()
            elif not name.startswith("autopatch.") and (loader := _load("_runtime.loader")):
                spec = loader.find_spec(name, path, target)
        if sys.meta_path[0] is not _finder and _finder in sys.meta_path:
            # A finder in front could serve a watched module unseen. The search in progress goes
            # on by index, and the finders behind ours keep theirs.
            place = sys.meta_path.index(_finder)
            sys.meta_path[: place + 1] = [_finder, *sys.meta_path[:place]]
            # It may have started a library, whose next submodule then begins the selection.
            _starting.update(_libraries.intersection(sys.modules).difference(_selections))
        return spec


_finder = _Finder()


def _start() -> None:
    """Called by autopatch.pth, which runs twice in a virtual environment."""
    global _started
    if not _started and os.environ.get("AUTOPATCH_DISABLE", "").strip().lower() not in _ON:
        _started = True
        _watched.add("sitecustomize")
        sys.meta_path.insert(0, _finder)
        _scan()


def _scan() -> None:
    """Watch each library that has a folder in some catalogue."""
    _scanned_path[:] = sys.path
    sources, lock = _locate()
    for source in sources:
        _libraries.update(_list(source))
    if lock and (lockfile := _load("_catalogue.lockfile")):
        _libraries.update(lockfile.libraries_in(lock))
    _watched.update(_libraries)
    if not sys.modules.keys().isdisjoint(_libraries) and (engine := _load("_runtime.engine")):
        engine.patch_loaded_libraries()


def _locate() -> "tuple[list[str], str | None]":
    """The catalogue folders, a later one winning over an earlier one, and the lock file."""
    builtin = f"{_HOME}/autopatch/patches"
    sources = [builtin if os.access(builtin, os.F_OK) else f"{_HOME}/patches"]  # in a checkout
    lock = None
    for entry in reversed(sys.path):
        packs = f"{entry}/autopatch.d"
        if (entry == _HOME or packs.endswith("-packages/autopatch.d")) and os.access(
            packs, os.F_OK
        ):
            for name in sorted(_list(packs)):
                if name == "autopatch.lock":
                    lock = f"{packs}/{name}"
                elif name[0] != ".":
                    sources.append(f"{packs}/{name}")
    if not sys.flags.ignore_environment and (path := os.environ.get("AUTOPATCH_PATH")):
        for entry in path.split(os.pathsep):
            if entry.strip() and os.path.normpath(entry) != ".":
                sources.append(_anchor(entry))
    path = os.environ.get("AUTOPATCH_LOCK")
    return sources, _anchor(path) if path else lock


def _anchor(path: str) -> str:
    """A relative path keeps its meaning when the program changes its working directory."""
    try:
        return _anchored.setdefault(path, os.path.abspath(os.path.expanduser(path)))
    except OSError:  # The working directory was deleted.
        return _anchored.get(path, path)


def _list(folder: str) -> "list[str]":
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def _load(name: str) -> "Any":
    """One of the engine's modules, or None if the installation is damaged."""
    global _started
    module = sys.modules.get(f"autopatch.{name}")
    if module and not getattr(module.__spec__, "_initializing", False):
        return module
    import _imp

    try:
        if name != "_runtime.loader":
            import __future__  # noqa: F401  (all that the engine needs from outside)
        # fork() waits for this lock, so no child inherits a half-loaded engine.
        _imp.acquire_lock()
        try:
            return __import__(f"autopatch.{name}", fromlist=["*"])
        finally:
            _imp.release_lock()
    except Exception as error:
        message = f"autopatch is damaged, and applies no patch. Reinstall it. ({error!r})"
        if name == "_api" or os.environ.get("AUTOPATCH_STRICT", "").strip().lower() in _ON:
            raise RuntimeError(message) from error
    is_news, _started = _started, False
    for names in (_libraries, _starting, _watched, _watched_files):
        names.clear()
    try:
        if is_news:
            sys.stderr.write(f"{message}\n")
    except (AttributeError, OSError, ValueError):
        pass  # stderr is closed


def __getattr__(name: str) -> "Any":
    if name not in __all__:
        raise AttributeError(f"module 'autopatch' has no attribute {name!r}")
    value = globals()[name] = getattr(_load("_api"), name)
    return value
