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
_system = sys.modules[os.name]  # type: Any
_bootstrap = sys.modules["_frozen_importlib"]  # type: Any
_open, _import = open, __import__
_init_module_attrs = _bootstrap._init_module_attrs
_importer = {"__name__": "importer", "root": sys.modules[__name__]}  # type: dict[str, Any]
# importlib keeps this module alive to the very end. If it kept `os` alive in turn, the
# interpreter's teardown would cost 500,000 instructions more.
os = _bootstrap._weakref.proxy(os)

# The types are comments, since annotations here would be stored at every start-up.
_libraries = set()  # type: set[str]  # those that have patches
_watched = set()  # type: set[str]  # the names and paths of modules
_watched_loosely = set()  # type: set[str]  # the ends of paths, and libraries being selected
_anchored = {}  # type: dict[str, str]
_scanned_path = []  # type: list[str]
_scanned_sources = []  # type: list[str]
_started = False


def _finder(name: str, path: "Any" = None, target: "Any" = None) -> "Any":
    # Our entry in sys.meta_path. It serves code that runs a module by hand, as `python -m` does.
    if name in _watched:
        if name == "sitecustomize":
            # `site` asks for it last, when every site-packages is on sys.path.
            if _started and sys.path != _scanned_path:
                _scan()
        elif loader := _load("_runtime.loader"):
            return loader.find_spec(name, path, target)


# A finder is anything with this attribute. A class would cost 80,000 instructions more.
_finder.find_spec = _finder  # type: ignore[attr-defined]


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
        sys.meta_path.insert(0, _finder)  # type: ignore[arg-type]
        _bootstrap._init_module_attrs = _notice
        if "AUTOPATCH_IMPACT" in os.environ:
            _load("_impact.meter")
        if "AUTOPATCH_TRIAL" in os.environ:
            _load("_authoring.search.child")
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
        with _open(path if size else "", "rb") as file:
            return file.read(size)
    except (OSError, ValueError):
        return b""


def _load(name: str) -> "Any":
    """One of the engine's modules. If the install is damaged, it raises or gives None."""
    global _started
    try:
        if "load" not in _importer:
            loader = _bootstrap._bootstrap_external.SourceFileLoader
            exec(loader("i", f"{__path__[0]}/_base/importer.py").get_code("i"), _importer)
        return _importer["load"](f"autopatch.{name}")
    except Exception as error:
        problem = f"autopatch cannot load its engine, and patches nothing: {error!r}. Reinstall it."
    strict = os.environ.get("AUTOPATCH_STRICT", "").strip().lower()
    # `_scan` has taken a team's `autopatch.toml` for the name of a library, and watches it.
    is_relied_on = "autopatch.toml" in _watched or _locate()[1]
    if name == "_api" or (strict in _ON if strict else is_relied_on):
        raise RuntimeError(problem)
    was_started, _started = _started, False
    for names in (_libraries, _watched, _watched_loosely):
        names.clear()
    try:
        sys.stderr.write(f"{problem}\n" * was_started)
    except (AttributeError, OSError, ValueError):
        pass  # stderr is closed.


def __getattr__(name: str) -> "Any":
    if name not in __all__:
        raise AttributeError(f"module 'autopatch' has no attribute {name!r}")
    home = _load("_patch.patch") if name in ("Patch", "Library") else None
    value = globals()[name] = getattr(home or _load("_api"), name)
    return value
