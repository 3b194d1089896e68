"""Loads the engine's own modules, around the import system.

The engine loads in the middle of someone else's import, perhaps in a test that has mocked
`__import__` or the file system and will empty `sys.modules`, perhaps under a type checker that
instruments every new module. None of that reaches a module that is loaded here.

`autopatch._load` executes this file with `root`, the package, in its globals. It has no import
statement, as even that would call the mock.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    root: Any = None

_sys = root.sys
_system = root._system
_bootstrap = root._bootstrap
_external = _bootstrap._bootstrap_external
_Loader = _external.SourceFileLoader
_MOST_PYC_BYTES = 1 << 16
_PYC_HEADER = _external.MAGIC_NUMBER + bytes(4)
_OPTIMIZED = f".opt-{_sys.flags.optimize}" if _sys.flags.optimize else ""
_PYC = f".{_sys.implementation.cache_tag}{_OPTIMIZED}.pyc"
_real_import = __builtins__["__import__"]  # type: ignore[index]
_modules: "dict[str, Any]" = {"autopatch": root}
# The statement needs only the name at run time, and the real module costs as much as two of ours.
_future = type(_sys.implementation)(annotations=None)


def load(name: str) -> "Any":
    """No lock is held, so neither a fork nor a thread can hang. Of two copies, the first wins."""
    module = _modules.get(name)
    if module is None:
        if name in _sys.modules:
            _bootstrap._lock_unlock_module(name)  # An ordinary import may be half way through it.
        parent, _, leaf = name.rpartition(".")
        package = load(parent)
        module = _modules.setdefault(name, _sys.modules.get(name) or _execute(name, package, leaf))
        vars(package).setdefault(leaf, module)
    _sys.modules.setdefault(name, module)
    return module


def _execute(name: str, package: "Any", leaf: str) -> "Any":
    path = f"{package.__path__[0]}/{leaf}"
    if package is _modules["autopatch"] and _system.access(path, 0):
        return new_module(name, folder=path)  # Its `__init__.py` is empty.
    module = new_module(name, file=f"{path}.py")
    module.__builtins__ = builtins
    exec(code_of(module), vars(module))
    return module


def code_of(module: "Any") -> "Any":
    """From a current `.pyc` by the short way, which costs less than the loader's."""
    folder, _, name = module.__file__[: -len(".py")].rpartition("/")
    try:
        status = _system.stat(module.__file__)
        file = _system.open(f"{folder}/__pycache__/{name}{_PYC}", _system.O_RDONLY)
        try:
            data = _system.read(file, _MOST_PYC_BYTES)
        finally:
            _system.close(file)
        stamp = (status.st_size << 32 | int(status.st_mtime)).to_bytes(8, "little")
        if data[:16] == _PYC_HEADER + stamp and not _sys.pycache_prefix:
            code = _external.marshal.loads(memoryview(data)[16:])
            _external._imp._fix_co_filename(code, module.__file__)
            return code
    except (OSError, OverflowError, EOFError, ValueError):
        pass  # There is none yet, or it is too long for one read.
    return module.__loader__.get_code(module.__name__)


def new_module(name: str, file: "str | None" = None, folder: "str | None" = None) -> "Any":
    spec = _bootstrap.ModuleSpec(name, file and _Loader(name, file), origin=file)
    module = type(_sys)(name)
    module.__spec__ = spec
    module.__package__ = name if folder else name.rpartition(".")[0]
    if folder:
        module.__path__ = spec.submodule_search_locations = [folder]
    if file:
        spec.has_location = True
        module.__file__, module.__loader__ = file, spec.loader
    return module


def _import(
    name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
) -> "Any":
    if not level:
        if name == "autopatch" and fromlist and vars(root).keys() >= set(fromlist):
            return root
        return _future if name == "__future__" else _real_import(name, None, None, fromlist)
    package = globals["__package__"].rsplit(".", level - 1)[0]
    module = load(f"{package}.{name}" if name else package)
    for item in fromlist or ():
        if item not in vars(module) and "__path__" in vars(module):
            load(f"{module.__name__}.{item}")
    return module


builtins = {**__builtins__, "__import__": _import, "__lazy_import__": _import}  # type: ignore
