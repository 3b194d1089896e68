"""`@cute.struct` and `@cute.union` raise TypeError under `from __future__ import annotations`.

Both read their members' types from `__annotations__`, and find strings there.

The patch evaluates the strings where the class was defined: they can name the class's own
attributes, the locals of the defining function (`self` included) and the module's globals. The
layout is the one that the class has without the future import. Quoted annotations work too.

Python does not keep a variable of an *outer* function for an annotation's sake. If the defining
function mentions it nowhere else, the patch raises a NameError that says so, and does not take a
global of that name in its place (it reads the source file to know). The same holds once the
defining function has returned.
"""

from __future__ import annotations

import sys
from types import CodeType, FrameType, ModuleType

from autopatch import CannotTell, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=4.2",
    upstream="https://github.com/NVIDIA/cutlass/issues/2948",
    distribution="nvidia-cutlass-dsl",
)


@patch.probe
def refuses_strings(module: ModuleType) -> bool:
    annotations = {"member": "Int32"}
    sample = type("Sample", (), {"__annotations__": annotations, "__module__": module.__name__})
    try:
        patch.original(module.struct, "__init__")(object.__new__(module.struct), sample)
    except Exception as error:
        if "only support" in str(error):
            return True
        raise CannotTell(f"defining a struct raised {error!r}") from None
    return False


@patch.after("cutlass.cute.core")
def fix(module: ModuleType) -> None:
    def initialize(original: Callable[..., None], self: Any, cls: type) -> None:
        annotations = getattr(cls, "__annotations__", {})
        if any(isinstance(annotation, str) for annotation in annotations.values()):
            cls.__annotations__ = _evaluate(cls, annotations)
        original(self, cls)

    for name in ("struct", "union"):
        if hasattr(module, name):
            patch.wrap(getattr(module, name), "__init__")(initialize)


def _evaluate(cls: type, annotations: dict[str, Any]) -> dict[str, Any]:
    module_names, local_names, has_frame = _names_at_definition(cls)
    # One dictionary, because a comprehension or a lambda inside eval() sees only its globals.
    names = {**module_names, **local_names, **vars(cls)}
    lost: set[str] = set()
    if cls.__qualname__.count("<locals>") > has_frame:
        lost = _function_variables(cls, module_names) - {*local_names, *vars(cls)}
    for name in lost:
        names.pop(name, None)

    evaluated = {}
    for member, annotation in annotations.items():
        try:
            for _ in range(2):  # under the future import a quoted annotation is quoted twice
                if isinstance(annotation, str):
                    annotation = eval(annotation.strip(), names)
        except NameError as error:
            message = f"cannot evaluate the annotation of {cls.__qualname__}.{member}: {error}"
            if error.name in lost:
                message += (
                    ". It is a variable of an enclosing function, which Python does not keep for"
                    " an annotation: use it in the function that defines the class as well"
                )
            raise NameError(message) from None
        evaluated[member] = annotation
    return evaluated


def _names_at_definition(cls: type) -> tuple[dict[str, Any], dict[str, Any], bool]:
    """The globals and locals of the code that defines `cls`, and whether it is still running."""
    import inspect

    # Searched for, not counted: any number of decorators and wrappers can lie in between.
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and not _defines(frame, cls):
        frame = frame.f_back
    # The variables of an enclosing class are not in scope; those of its function are.
    while frame is not None and not (
        frame.f_code.co_flags & inspect.CO_OPTIMIZED or frame.f_code.co_name == "<module>"
    ):
        frame = frame.f_back
    if frame is None:
        return getattr(sys.modules.get(cls.__module__), "__dict__", {}), {}, False
    return frame.f_globals, dict(frame.f_locals), True


def _defines(frame: FrameType, cls: type) -> bool:
    return frame.f_globals.get("__name__", "builtins") == cls.__module__ and any(
        isinstance(body, CodeType)
        and body.co_name == cls.__name__
        and cls.__qualname__ in body.co_consts
        for body in frame.f_code.co_consts
    )


def _function_variables(cls: type, module_names: dict[str, Any]) -> set[str]:
    """The variables of all the functions around `cls`, as far as its source can be read."""
    import linecache
    import symtable

    path = module_names.get("__file__") or ""
    tables = [symtable.symtable("".join(linecache.getlines(path, module_names)), path, "exec")]
    variables: set[str] = set()
    for part in cls.__qualname__.replace(".<locals>", "").split(".")[:-1]:
        tables = [inner for t in tables for inner in t.get_children() if inner.get_name() == part]
        for table in tables:
            if isinstance(table, symtable.Function):
                variables.update(table.get_locals())
    return variables
