"""Fixes known bugs in pinned releases of libraries, as they are imported. PYTEST_DONT_REWRITE"""

# Every Python process in the environment loads this module, and no other of ours until a watched
# library is imported. So it holds only the hook, and imports only what `site` already has.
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
    "CannotTell",
    "Library",
    "Patch",
    "cache_tag",
    "digest",
    "edited_source",
    "install",
    "require",
    "status",
    "when_imported",
    "write_atomically",
]

_ON = ("1", "true", "yes", "on", "all")
_HOME = __path__[0][: -len("/autopatch")]

# These are taken now: later, a test may have mocked `os`, `open`, `__import__` or `sys.modules`.
_system: "Any" = sys.modules[os.name]
_bootstrap: "Any" = sys.modules["_frozen_importlib"]
_builtins = vars(sys.modules["builtins"]).copy()
_init_module_attrs = _bootstrap._init_module_attrs
_importer = {"__builtins__": _builtins, "__name__": "importer", "root": sys.modules[__name__]}

_libraries: "set[str]" = set()  # those that have patches
_watched: "set[str]" = set()  # the names and paths of modules
_watched_loosely: "set[str]" = set()  # the ends of paths, and libraries that are being selected
_anchored: "dict[str, str]" = {}
_started = False
_scanned_path: "list[str]" = []
_scanned_sources: "list[str]" = []


class _Finder:
    """It serves code that runs a module without importlib, as `python -m` does."""

    @staticmethod
    def find_spec(name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name in _watched:
            if name == "sitecustomize":
                # `site` asks for it last, when every site-packages is on sys.path.
                if _started and sys.path != _scanned_path:
                    _scan()
            elif loader := _load("_runtime.loader"):
                return loader.find_spec(name, path, target)


_finder = _Finder()


def _notice(spec: "Any", module: "Any", override: bool = False) -> "Any":
    # importlib calls this between finding a module and running it, whichever finder claimed it.
    # So we need no particular place on sys.meta_path, and never change anybody else's.
    _init_module_attrs(spec, module, override=override)
    try:
        if not (spec.name in _watched or spec.origin in _watched or _watched_loosely):
            return module
    except (AttributeError, TypeError):  # The spec is home-made.
        return module
    if spec.name != "sitecustomize" and (loader := _load("_runtime.loader")):
        loader.notice(spec)
    return module


def _start() -> None:
    """autopatch.pth calls this, twice in a virtual environment."""
    global _started
    if not _started and os.environ.get("AUTOPATCH_DISABLE", "").strip().lower() not in _ON:
        _started = True
        _watched.add("sitecustomize")
        sys.meta_path.insert(0, _finder)
        _bootstrap._init_module_attrs = _notice
        if "AUTOPATCH_IMPACT" in os.environ:
            _load("_impact.meter")
        _scan()


def _scan() -> None:
    """Watch each library that has a folder in some catalogue, or a line in a lock."""
    _scanned_path[:] = sys.path
    _scanned_sources[:], lock = _locate()
    locks = [lock] if lock else []
    for source in _scanned_sources:
        for name in _list(source):
            locks.append(f"{source}/{name}") if name[-5:] == ".lock" else _libraries.add(name)
    for lock in locks:
        # A library whose folder is gone must still be judged. The engine reads the lock properly.
        for line in _read(lock).replace(b"\0", b"").splitlines():
            _libraries.add(line.partition(b".")[0].strip().decode("utf-8", "replace"))
    _watched.update(_libraries)
    if not sys.modules.keys().isdisjoint(_libraries) and (engine := _load("_runtime.engine")):
        engine.patch_loaded_libraries()


def _locate() -> "tuple[list[str], str | None]":
    """The catalogue folders, a later one winning over an earlier one, and the lock file."""
    builtin = f"{_HOME}/autopatch/patches"
    sources = [builtin if _system.access(builtin, 0) else f"{_HOME}/patches"]  # in a checkout
    lock = None
    for entry in reversed(sys.path):
        packs = f"{entry}/autopatch.d"
        if (entry == _HOME or packs.endswith("-packages/autopatch.d")) and _system.access(packs, 0):
            for name in sorted(_list(packs)):
                path = f"{packs}/{name}"
                if name == "autopatch.lock":
                    lock = path
                elif name[0] != ".":  # An editable install leaves a file that names its folder.
                    sources.append(
                        (name[-5:] == ".link" and os.fsdecode(_read(path).strip())) or path
                    )
    if not sys.flags.ignore_environment and (path := os.environ.get("AUTOPATCH_PATH", "")):
        for entry in path.split(os.pathsep):
            if entry.strip() and os.path.normpath(entry) != ".":
                sources.append(_anchor(entry))
    path = os.environ.get("AUTOPATCH_LOCK", "")
    return sources, _anchor(path) if path else lock


def _anchor(path: str) -> str:
    """A relative path keeps its meaning when the program changes its working directory."""
    try:
        return _anchored.setdefault(path, os.path.abspath(os.path.expanduser(path)))
    except OSError:  # The working directory was deleted.
        return _anchored.get(path, path)


def _list(folder: str) -> "list[str]":
    try:
        return _system.listdir(folder)  # type: ignore[no-any-return]
    except (OSError, ValueError):
        return []


def _read(path: str) -> bytes:
    try:
        size = min(_system.stat(path).st_size, 4 << 20)  # A pipe has none, and would block.
        with _builtins["open"](path if size else "", "rb") as file:
            return file.read(size)  # type: ignore[no-any-return]
    except (OSError, ValueError):
        return b""


def _load(name: str) -> "Any":
    """One of the engine's modules. If the install is damaged, it raises or gives None."""
    global _started
    try:
        if "load" not in _importer:
            loader = _bootstrap._bootstrap_external.SourceFileLoader
            exec(loader("i", f"{__path__[0]}/_base/importer.py").get_code("i"), _importer)
        return _importer["load"](f"autopatch.{name}")  # type: ignore[operator]
    except Exception as error:
        message = (
            f"autopatch cannot load its engine, and applies no patch: {error!r}. Reinstall it."
        )
        strict = os.environ.get("AUTOPATCH_STRICT", "").strip().lower()
        sources, lock = _locate()
        for source in sources:
            lock = lock or "autopatch.toml" in _list(source)  # type: ignore[assignment]
        if name == "_api" or (strict in _ON if strict else lock):
            raise RuntimeError(message) from error
    was_started, _started = _started, False
    for names in (_libraries, _watched, _watched_loosely):
        names.clear()
    try:
        if was_started:
            sys.stderr.write(f"{message}\n")
    except (AttributeError, OSError, ValueError):
        pass  # stderr is closed.


def __getattr__(name: str) -> "Any":
    if name not in __all__:
        raise AttributeError(f"module 'autopatch' has no attribute {name!r}")
    home = _load("_patch.patch") if name in ("Patch", "Library") else None
    value = globals()[name] = getattr(home or _load("_api"), name)
    return value
