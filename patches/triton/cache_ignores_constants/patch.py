"""After a constant such as `config.SCALE` changes, the cache serves the kernel with the old value.

A kernel's key covers its text, but not the values of the constants that the text names. From 3.5
it covers a `tl.constexpr` that is named directly, and still not one that is read from a module or
a class. Editing a settings file, or deriving a constant from the environment, then changes nothing.

The patch adds those values to the key: numbers, strings, types, members of enums and tuples of
them. A constant that changes while the process runs is still not noticed.

It was found by reading how the key is made.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=3.0")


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
        return value

    patch.wrap(jit.DependenciesFinder, "visit_Name")(visit)
    patch.wrap(jit.DependenciesFinder, "visit_Attribute")(visit)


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
