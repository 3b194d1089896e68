"""A view of an unsigned tensor reads its elements as signed: a Uint8 of 200 comes back as -56.

The IR has one integer type for each width, and only the Python object remembers which was meant.
`local_tile`, `composition`, `flatten`, `domain_offset`, `recast_tensor` and others make a new one
that does not. Later releases mend some of them.

The patch gives such a view the element type of its source, or the one that `recast_tensor` was
asked for. A tensor made from a bare pointer, as by `make_tensor(t.iterator, ...)`, stays signed.

It is opt-in, because kernels that store a signed value into such a view would stop compiling.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import user_ops

patch = Patch(
    kind="wrong-result",
    affects=">=4.2",
    upstream="https://github.com/NVIDIA/cutlass/issues/3212",
    distribution="nvidia-cutlass-dsl",
    opt_in=True,
)

VIEWS = (
    *("append", "coalesce", "composition", "domain_offset", "filter", "filter_zeros"),
    *("flat_divide", "flatten", "group_modes", "local_partition", "local_tile", "logical_divide"),
    *("prepend", "recast_tensor", "select", "slice_", "tiled_divide", "zipped_divide"),
)


@patch.probe
def flattens_through_a_pointer(_module: ModuleType) -> bool:
    """Of the functions that lose the type, this one is the last to be mended."""
    return patch.finds("cutlass.cute.core", "flatten", faulty="make_tensor", fixed="dtype")


@patch.after("cutlass.cute.core")
def fix_layout_algebra(module: ModuleType) -> None:
    _keep_types(module)
    # Which of the others lose the type depends on the release.
    patch.watch(module, "flatten", when=_is_of_unsigned)
    patch.watch(module, "composition", when=_is_of_unsigned)


def _is_of_unsigned(*args: Any, **kwargs: Any) -> bool:
    types = (getattr(value, "_dtype", None) for value in (*args, *kwargs.values()))
    return any(getattr(dtype, "signed", None) is False for dtype in types)


@patch.after("cutlass.cute.tensor", optional=True)  # It was split from core in 4.3.
def fix_tensor_functions(module: ModuleType) -> None:
    _keep_types(module)


def _keep_types(module: ModuleType) -> None:
    for name in VIEWS:
        if getattr(vars(module).get(name), "__module__", None) == module.__name__:
            user_ops.wrap_op(patch, module, module, name)(_view)


def _view(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    view = original(*args, **kwargs)
    given = [*args, *kwargs.values()]
    asked = [value for value in given if isinstance(value, type)]
    meant: Any = next(iter(asked or [v._dtype for v in given if hasattr(v, "_dtype")]), None)
    taken: Any = getattr(view, "_dtype", None)
    is_unsigned = getattr(meant, "signed", None) is False
    if is_unsigned and getattr(taken, "signed", None) and taken.width == meant.width:
        return type(view)(view.value, meant)
    return view
