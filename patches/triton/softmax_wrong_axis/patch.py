"""`tl.softmax(x, dim=1)` of a square tile gives rows that do not sum to 1.

Unless `keep_dims=True` is passed, its maximum and its sum lose the reduced axis, and are then
broadcast along the first one. Other tiles fail to compile.

The patch keeps the axis in both reductions. A softmax over axis 0, the default, is left alone.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=3.4,<3.9",
    upstream="https://github.com/triton-lang/triton/issues/11406",
)

for reduction in ("max(x, _dim, ", "sum(num, _dim, "):
    patch.edit(
        "triton.language.standard",
        f"{reduction}keep_dims=keep_dims)",
        f"{reduction}keep_dims=keep_dims or _dim != 0)",
        within="softmax",
        fixed=f"{reduction}keep_dims=True)",
    )


def drops_an_inner_axis(_generator: Any, function: Any, args: Any, kwargs: Any, *_: Any) -> bool:
    if (function.__module__, function.__name__) != ("triton.language.standard", "softmax"):
        return False
    given = function.signature.bind(*args, **kwargs).arguments
    shape = [int(getattr(size, "value", size)) for size in given["x"].shape]
    dim, keep_dims = (getattr(v, "value", v) for v in (given.get("dim"), given.get("keep_dims")))
    # Axes of size 1 before the reduced one broadcast to the right place.
    return bool(dim) and not keep_dims and any(size > 1 for size in shape[:dim])


# The edited function is never called, only compiled.
@patch.after("triton.compiler.code_generator")
def watch_compilations(module: ModuleType) -> None:
    patch.watch(module.CodeGenerator, "call_JitFunction", when=drops_an_inner_axis)
