"""The files of a catalogue as modules, loaded around the import system as the engine's are.

Their names are the same in every process, so that pickle finds the classes that they define.
"""

from __future__ import annotations

import sys
from _thread import RLock, get_ident

from .. import _importer, _load, _locate
from .._base import disk
from . import snapshots

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A thread that waits for a file may hold an import lock that the file needs. It then runs it too.
_PATIENCE_SECONDS = 10
ROOT = "autopatch._patch_files"
_load("_base.disk")  # which fills `_importer`, where a command has imported this module
_engine: dict[str, Any] = _importer
_packages: dict[str, str] = {}  # the name for each library's folder
_modules: dict[str, Any] = {}
_turns: dict[str, RLock] = {}
_running: dict[tuple[str, int], Any] = {}


def package_of(library_folder: str) -> str:
    """Make a library's folder a package, so that `from .. import helper` works."""
    if library_folder not in _packages:
        library = library_folder.rpartition(disk.SEP)[2]
        folders = [f"{source}{disk.SEP}{library}" for source in _locate()[0]]
        folders[1:] = filter(disk.is_folder, folders[1:])
        rank = folders.index(library_folder) if library_folder in folders else len(folders)
        name = f"{ROOT}.{library}_{rank}"
        while name in _packages.values():
            name += "_"
        _modules.setdefault(name, _engine["new_module"](name, folder=library_folder))
        _packages.setdefault(library_folder, name)
    name = _packages[library_folder]
    sys.modules.setdefault(name, _modules[name])
    return name


def load(name: str) -> Any:
    """A module or a package, run once."""
    if name not in _modules:
        turn = f"{name} {disk.system.getpid()}"  # A forked child waits for no thread of its parent.
        if (turn, get_ident()) in _running:
            return _running[turn, get_ident()]  # Helpers may import each other.
        parent, _, leaf = name.rpartition(".")
        package = load(parent)
        lock = _turns.setdefault(turn, RLock())
        is_held = lock.acquire(timeout=_PATIENCE_SECONDS)
        try:
            if name not in _modules:
                module = sys.modules.get(name)  # pickle may have imported it
                if module is None or module in _running.values():
                    module = _run(name, f"{package.__path__[0]}{disk.SEP}{leaf}", turn)
                _modules[name] = vars(package)[leaf] = module
        finally:
            if is_held:
                lock.release()
    sys.modules.setdefault(name, _modules[name])
    return _modules[name]


def load_patch_file(library_folder: str, name: str) -> Any:
    package = f"{package_of(library_folder)}.{name.replace('.', '_')}"
    if package not in _modules:
        _modules[package] = _engine["new_module"](
            package, None, f"{library_folder}{disk.SEP}{name}"
        )
    return load(f"{package}.patch")


def _run(name: str, path: str, turn: str) -> Any:
    file, folder = f"{path}.py", None
    if not name.endswith(".patch") and disk.is_file(f"{path}/__init__.py"):
        file, folder = f"{path}{disk.SEP}__init__.py", path
    elif not disk.exists(file):
        if disk.is_folder(path):
            return _engine["new_module"](name, folder=path)
        raise ModuleNotFoundError(f"there is no {file}", name=name)
    module = _engine["new_module"](name, file, folder)
    module.__builtins__ = _builtins
    sys.modules.setdefault("autopatch", _engine["root"])
    sys.modules[name] = _running[turn, get_ident()] = module
    try:
        exec(_code_of(module), vars(module))
    except BaseException:
        sys.modules.pop(name, None)
        if undo := getattr(vars(module).get("patch"), "_undo", None):
            undo()
        raise
    finally:
        del _running[turn, get_ident()]
    return module


def _code_of(module: Any) -> Any:
    """A helper that a hook imports hours later is still the one that the digest describes."""
    path = module.__file__
    for folder, tree in (
        () if path.endswith(f"{disk.SEP}patch.py") else snapshots.helper_trees.copy().items()
    ):
        kept = tree.files.get(path.removeprefix(folder + disk.SEP).replace(disk.SEP, "/"))
        if kept is not None and kept != disk.read(path):
            return compile(kept, path, "exec", dont_inherit=True)
    return _engine["code_of"](module)


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    if not level:
        return _engine["_import"](name, None, None, fromlist)
    package = globals["__package__"].rsplit(".", level - 1)[0]
    if package.count(".") <= ROOT.count("."):
        raise ImportError("a relative import cannot leave the library's folder")
    module = load(f"{package}.{name}" if name else package)
    for item in fromlist or ():
        if item != "*" and item not in vars(module) and "__path__" in vars(module):
            vars(module)[item] = load(f"{module.__name__}.{item}")
    return module


_builtins = {**_engine["builtins"], "__import__": _import, "__lazy_import__": _import}
