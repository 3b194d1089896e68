"""Fixes known bugs in pinned releases of libraries, as they are imported. PYTEST_DONT_REWRITE"""

# Every Python process in the environment loads this module, and no other of ours until a watched
# library is imported. So it holds the finder alone, and imports only what `site` already has.
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._api import digest, install, require, status, when_imported
    from ._patch import Patch
    from ._report import AutopatchError, AutopatchWarning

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

_libraries: "set[str]" = set()  # those that have patches
_starting: "set[str]" = set()  # libraries whose patches are being selected
_watched: "set[str]" = set()  # module names
_watched_files: "set[str]" = set()  # ends of paths
_anchored: "dict[str, str]" = {}
_started = False


class _Finder:
    @staticmethod
    def find_spec(name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        spec = None
        if name in _watched or _watched_files or _starting:
            if name == "sitecustomize" and _started:
                _scan()  # `site` asks for it last, when every site-packages is on sys.path.
            if name != "sitecustomize" and not name.startswith("autopatch."):
                try:
                    loader = _load("_loader")
                except Exception as error:
                    return _give_up(error)
                spec = loader.find_spec(name, path, target)
        if sys.meta_path[0] is not _finder and _finder in sys.meta_path:
            # A finder in front could serve a watched module unseen. The search in progress goes
            # on by index, and the finders behind ours keep theirs.
            place = sys.meta_path.index(_finder)
            sys.meta_path[: place + 1] = [_finder, *sys.meta_path[:place]]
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
    names = [name for source in _sources() for name in _list(source)]
    lock = _lock_path()
    if lock is not None:
        names += _load("_lockfile").libraries_in(lock)
    _libraries.update(names)
    _watched.update(names)
    if not sys.modules.keys().isdisjoint(names):
        try:
            engine = _load("_engine")
        except Exception as error:
            return _give_up(error)
        engine.patch_loaded_libraries()


def _sources() -> "list[str]":
    """The catalogue folders. A later one wins over an earlier one."""
    builtin = f"{__path__[0]}/patches"
    if not os.access(builtin, os.F_OK):
        builtin = f"{os.path.dirname(__path__[0])}/patches"  # in a checkout
    sources = [builtin]
    for folder in _pack_folders():
        sources += [f"{folder}/{pack}" for pack in sorted(_list(folder)) if pack[0] != "."]
    if not sys.flags.ignore_environment:
        for entry in os.environ.get("AUTOPATCH_PATH", "").split(os.pathsep):
            if entry.strip() and os.path.normpath(entry) != ".":
                sources.append(_anchor(entry))
    return sources


def _pack_folders() -> "list[str]":
    """Each `autopatch.d`, the one nearest the front of sys.path last."""
    home = os.path.dirname(__path__[0])
    return [
        f"{entry}/autopatch.d"
        for entry in reversed(sys.path)
        if isinstance(entry, str)
        and (entry == home or entry.endswith(("site-packages", "dist-packages")))
        and os.access(f"{entry}/autopatch.d", os.F_OK)
    ]


def _lock_path() -> "str | None":
    if path := os.environ.get("AUTOPATCH_LOCK"):
        return _anchor(path)
    for folder in reversed(_pack_folders()):
        if os.path.lexists(f"{folder}/autopatch.lock"):
            return f"{folder}/autopatch.lock"
    return None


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
    """Import one of the engine's modules."""
    module = sys.modules.get(f"autopatch.{name}")
    if module and not getattr(module.__spec__, "_initializing", False):
        return module
    if name != "_loader":
        import __future__  # noqa: F401  (all that the engine needs from outside)
    import _imp

    # fork() waits for this lock, so no child inherits a half-loaded engine.
    _imp.acquire_lock()
    try:
        return __import__(f"autopatch.{name}", fromlist=["*"])
    finally:
        _imp.release_lock()


def _give_up(error: Exception) -> None:
    """Part of the installation is missing: say so once, and let every import go on."""
    global _started
    message = f"autopatch is damaged, and applies no patch. Reinstall it. ({error!r})"
    if os.environ.get("AUTOPATCH_STRICT", "").strip().lower() in _ON:
        raise RuntimeError(message) from error
    _started = False
    for names in (_libraries, _starting, _watched, _watched_files):
        names.clear()
    try:
        sys.stderr.write(f"{message}\n")
    except (AttributeError, OSError, ValueError):
        return  # stderr is closed


def __getattr__(name: str) -> "Any":
    if name not in __all__:
        raise AttributeError(f"module 'autopatch' has no attribute {name!r}")
    home = "_patch" if name == "Patch" else "_report" if name[0] == "A" else "_api"
    value = globals()[name] = getattr(_load(home), name)
    return value
