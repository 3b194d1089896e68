"""Loads the engine's modules and the files of catalogues without the import system.

They load in the middle of someone else's import: perhaps in a test that has mocked `__import__`
and will empty `sys.modules`, perhaps under a type checker that instruments every new module.
Neither reaches a module that is loaded here. `tests/engine/test_other_tools.py` has those cases.

`autopatch._load` executes this file with `root`, the package, in its globals. The file has no
import statement, because that would call the mock.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    root: Any = None

_sys, _system, _bootstrap = root.sys, root._system, root._bootstrap
_external = _bootstrap._bootstrap_external
_thread = _bootstrap._thread
_real_import = root._import
# A thread that waits for a file may hold an import lock that the file needs. After this long, the
# waiting thread runs the file itself.
_PATIENCE_SECONDS = 10

modules: "dict[str, Any]" = {"autopatch": root}
# By path, the text that a digest or a lock has covered. It runs even if the file has changed since.
pinned_texts: "dict[str, bytes]" = {}
_locks: "dict[tuple[str, int], Any]" = {}
_running: "dict[tuple[str, int], Any]" = {}  # by the module's name and the thread


def load(name: str) -> "Any":
    """Run a module once, and return it."""
    if name not in modules:
        if half_run := _running.get((name, _thread.get_ident())):
            return half_run  # The helpers of a catalogue may import each other.
        parent, _, leaf = name.rpartition(".")
        package = load(parent)
        # The process id is in the key, so that a forked child waits for no thread of its parent.
        lock = _locks.setdefault((name, _system.getpid()), _thread.RLock())
        is_held = lock.acquire(timeout=_PATIENCE_SECONDS)
        try:
            if name not in modules:
                module = _sys.modules.get(name)  # A command or pickle may have imported it.
                if module is None or module in _running.values():
                    module = _run(name, f"{package.__path__[0]}{_external.path_sep}{leaf}")
                else:
                    _bootstrap._lock_unlock_module(name)  # That import may not have ended yet.
                modules[name] = vars(package)[leaf] = module
        finally:
            if is_held:
                lock.release()
    _sys.modules.setdefault(name, modules[name])
    return modules[name]


def _run(name: str, stem: str) -> "Any":
    file, folder = f"{stem}.py", None
    if not _system.access(file, 0):
        if not _system.access(stem, 0):
            raise ModuleNotFoundError(f"there is no {file}", name=name)
        file, folder = f"{stem}{_external.path_sep}__init__.py", stem
        if not (_system.access(file, 0) and _system.stat(file).st_size):
            return new_module(name, None, folder)
    module = new_module(name, file, folder)
    module.__builtins__ = _builtins
    turn = (name, _thread.get_ident())
    _sys.modules[name] = _running[turn] = module
    try:
        text = pinned_texts.get(file)
        if text is None or text == module.__loader__.get_data(file):
            exec(module.__loader__.get_code(name), vars(module))
        else:
            exec(compile(text, file, "exec", dont_inherit=True), vars(module))
    except BaseException:
        _sys.modules.pop(name, None)
        if journal := getattr(vars(module).get("patch"), "_journal", None):
            journal.undo()
        raise
    finally:
        del _running[turn]
    return module


def new_module(name: str, file: "str | None", folder: "str | None") -> "Any":
    module = type(_sys)(name)
    spec = module.__spec__ = _bootstrap.ModuleSpec(name, None, origin=file)
    module.__package__ = name if folder else name.rpartition(".")[0]
    if folder:
        module.__path__ = spec.submodule_search_locations = [folder]
    if file:
        spec.has_location = True
        spec.loader = module.__loader__ = _external.SourceFileLoader(name, file)
        module.__file__ = file
    return module


def _import(
    name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
) -> "Any":
    if not level:
        _sys.modules.setdefault("autopatch", root)
        return _real_import(name, None, None, fromlist)
    package = globals["__package__"].rsplit(".", level - 1)[0]
    if package.count(".") < 2 and globals["__package__"].startswith("autopatch._patch_files."):
        raise ImportError("a relative import cannot leave the library's folder")
    module = load(f"{package}.{name}" if name else package)
    names = vars(module)
    for item in fromlist or ():
        if item not in names and item != "*" and "__path__" in names:
            names[item] = load(f"{module.__name__}.{item}")
    return module


_builtins = {**__builtins__, "open": root._open}  # type: ignore[dict-item]
_builtins.update(__import__=_import, __lazy_import__=_import)
