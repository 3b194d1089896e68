"""After a constant such as `config.SCALE` changes, the cache serves the kernel with the old value.

A kernel's key covers its text, but not the values of the constants that the text names. From 3.5
it covers a `tl.constexpr` that is named directly, and still not one that is read from a module or
a class. Editing a settings file, or deriving a constant from the environment, then changes nothing.

The patch adds those values to the key: numbers, strings, types, members of enums and tuples of
them. A kernel that reads one from a module or a class also looks at it before each launch, and is
compiled again once it has changed. Triton itself raises when a directly named one changes.

It was found by reading how the key is made.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable
from contextvars import ContextVar
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=3.0")

Read = tuple[Any, str, Any]  # An owner, the name of its attribute, and the value.
# Those of the kernel whose key is being computed.
_reads: ContextVar[list[Read]] = ContextVar("reads")


@patch.probe
def records_no_attribute(jit: ModuleType) -> bool:
    """It looks up a constant, and then does nothing with it that reaches the key."""
    endings = ("return getattr(lhs, node.attr)", "_update_hash(ret)", "record_reference(ret)")
    return patch.finds(jit, "DependenciesFinder.visit_Attribute", faulty=endings)


@patch.after("triton.runtime.jit")
def hash_the_values(jit: ModuleType) -> None:
    def visit(original: Callable[..., Any], /, self: Any, node: ast.expr) -> Any:
        value = original(self, node)
        is_read = isinstance(getattr(node, "ctx", None), ast.Load)
        if value is not None and is_read and (text := _spelling(value)) is not None:
            self.hasher.update(f"{ast.unparse(node)}={text};".encode())
            if isinstance(node, ast.Attribute) and _can_change(owner := _owner(self, node)):
                _reads.get([]).append((owner, node.attr, value))
        return value

    patch.wrap(jit.DependenciesFinder, "visit_Name")(visit)
    patch.wrap(jit.DependenciesFinder, "visit_Attribute")(visit)
    patch.watch(jit.DependenciesFinder, "visit_Attribute", when=_reads_a_setting)
    if not hasattr(jit, "JITCallable"):  # It came with 3.5, whose key covers the named constants.
        patch.watch(jit.DependenciesFinder, "visit_Name", when=_names_a_constant)

    @patch.wrap(getattr(jit, "JITCallable", jit.JITFunction), "cache_key")
    def cache_key(original: Callable[..., Any], /, self: Any) -> Any:
        settings = vars(self).setdefault("_autopatch_settings", _Settings(self))
        settings.forget_stale_code()
        token = _reads.set(settings.reads)
        try:
            key = original(self)
        finally:
            _reads.reset(token)
        # A caller's code holds its callee's constants too.
        if (callers := _reads.get([])) is not settings.reads:
            callers += settings.reads
        hooks = getattr(self, "pre_run_hooks", None)
        if settings.reads and hooks is not None and settings.forget_stale_code not in hooks:
            hooks.append(settings.forget_stale_code)
        return key


class _Settings:
    """The constants that one kernel reads from modules and classes, with the values in its key."""

    def __init__(self, kernel: Any) -> None:
        self.kernel = kernel
        self.reads: list[Read] = []

    def forget_stale_code(self, /, *args: Any, **kwargs: Any) -> None:
        for owner, name, value in self.reads:
            now = getattr(owner, name, None)
            if now is not value and _spelling(now) != _spelling(value):
                self.kernel.hash, self.reads = None, []
                for cache in ("device_caches", "cache"):  # The second is its name before 3.3.
                    getattr(self.kernel, cache, {}).clear()
                return


def _owner(finder: Any, node: ast.Attribute) -> Any:
    """The object whose attribute `node` reads, or None if that is not reached from a global."""
    if isinstance(node.value, ast.Attribute):
        return getattr(_owner(finder, node.value), node.value.attr, None)
    if not isinstance(node.value, ast.Name) or node.value.id in finder.local_names:
        return None
    return getattr(finder, "nonlocals", {}).get(node.value.id, finder.globals.get(node.value.id))


def _can_change(owner: Any) -> bool:
    """Triton's own names and the members of an enum don't, so they cost a launch nothing."""
    home = owner.__name__ if isinstance(owner, ModuleType) else getattr(owner, "__module__", "")
    is_fixed = owner is None or isinstance(owner, (enum.Enum, enum.EnumMeta))
    return not is_fixed and str(home).partition(".")[0] != "triton"


def _reads_a_setting(finder: Any, node: ast.Attribute) -> bool:
    owner = _owner(finder, node)
    return _can_change(owner) and _spelling(getattr(owner, node.attr, _Settings)) is not None


def _names_a_constant(finder: Any, node: ast.Name) -> bool:
    is_global = node.id not in finder.local_names and node.id in finder.globals
    return is_global and _spelling(finder.globals[node.id]) is not None


def _spelling(value: Any) -> str | None:
    """None for a value whose text could differ between runs, and so defeat the cache."""
    from triton.language import constexpr, dtype

    if isinstance(value, constexpr):
        return _spelling(value.value)
    if isinstance(value, enum.Enum):
        return f"{value.name}:{_spelling(value.value)}"
    if isinstance(value, (tuple, list)):
        return str([_spelling(item) for item in value])
    return repr(value) if value is None or isinstance(value, (int, float, str, dtype)) else None
