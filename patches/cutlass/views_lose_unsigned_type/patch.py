"""A view of an unsigned tensor reads its elements as signed: a Uint8 of 200 comes back as -56.

The IR has one integer type for each width, and only the Python object remembers which was meant.
`local_tile`, `composition`, `flatten`, `domain_offset`, `recast_tensor` and others make a new one
that does not. Later releases mend some of them.

The patch gives such a view the element type of its source, or the one that `recast_tensor` was
asked for. A tensor made from a bare pointer, as by `make_tensor(t.iterator, ...)`, stays signed.

Some kernels compile only because the view is signed, as when they add its elements to an `Int32`
in a run-time loop. Such a kernel is traced again with its widest views as they were, and a warning
says so.
"""

from __future__ import annotations

import functools
from contextvars import ContextVar

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=4.2",
    upstream="https://github.com/NVIDIA/cutlass/issues/3212",
    distribution="nvidia-cutlass-dsl",
)

VIEWS = (
    *("append", "coalesce", "composition", "domain_offset", "filter", "filter_zeros"),
    *("flat_divide", "flatten", "group_modes", "local_partition", "local_tile", "logical_divide"),
    *("prepend", "recast_tensor", "select", "slice_", "tiled_divide", "zipped_divide"),
)
KERNEL_TABLES = ("kernel_info", "kernel_symbols")


@patch.probe
def flattens_through_a_pointer(_module: ModuleType) -> bool:
    """Of the functions that lose the type, this one is the last to be mended."""
    return patch.finds("cutlass.cute.core", "flatten", faulty="make_tensor", fixed="dtype")


@patch.after("cutlass.cute.core")
@patch.after("cutlass.cute.tensor", optional=True)  # It was split from core in 4.3.
def keep_types(module: ModuleType) -> None:
    for name in VIEWS:
        if getattr(vars(module).get(name), "__module__", None) == module.__name__:
            patch.set(module, name, _keeping_the_type(module, getattr(module, name)))
            patch.watch(module, name, when=_loses_the_type(module, name))


class _Trace:
    def __init__(self, widest: int) -> None:
        self.widest = widest  # Wider views stay signed.
        self.mended: set[int] = set()  # The widths of the views that got their type back.


_trace: ContextVar[_Trace] = ContextVar("trace")


@patch.after("cutlass.base_dsl.dsl")
def keep_kernels_compiling(module: ModuleType) -> None:
    @patch.wrap(module.BaseDSL, "generate_original_ir")
    def generate_original_ir(
        original: Callable[..., Any], /, self: Any, *args: Any, **kwargs: Any
    ) -> Any:
        # A failed trace leaves its kernels' names and its module behind in the DSL object.
        before = {
            name: value.copy() if name in KERNEL_TABLES else value
            for name, value in vars(self).items()
        }

        def generate(widest: int) -> Any:
            trace = _Trace(widest)
            token = _trace.set(trace)
            try:
                return original(self, *args, **kwargs)
            except Exception:
                if not trace.mended:
                    raise
                for name, value in before.items():
                    vars(self)[name] = value.copy() if name in KERNEL_TABLES else value
                result = generate(max(trace.mended) - 1)
                _tell_of_signed_views(max(trace.mended))
                return result
            finally:
                _trace.reset(token)

        return generate(widest=128)


def _tell_of_signed_views(width: int) -> None:
    import logging

    # Not a Python warning, which `-W error` would turn into the failure that this avoids.
    logging.getLogger("autopatch").warning(
        f"autopatch: a kernel mixes Int{width} with the elements of a view of a Uint{width} tensor,"
        " and does not compile with cutlass.views_lose_unsigned_type. In that kernel such views"
        " still read as signed. To fix it, give both sides one type."
    )


def _unsigned_type(args: Any, kwargs: Any) -> Any:
    """The type that a view of these arguments should have, if that is unsigned."""
    given = [*args, *kwargs.values()]
    asked = [value for value in given if isinstance(value, type)]
    meant = next(iter(asked or [v._dtype for v in given if hasattr(v, "_dtype")]), None)
    return meant if getattr(meant, "signed", None) is False else None


def _is_signed_view(view: Any, meant: Any) -> bool:
    taken: Any = getattr(view, "_dtype", None)
    return bool(getattr(taken, "signed", None) and taken.width == meant.width)


def _keeping_the_type(module: ModuleType, function: Callable[..., Any]) -> Any:
    """Eighteen of these are made at each import, and `patch.wrap` costs several times as much."""

    @functools.wraps(function)
    def view(*args: Any, **kwargs: Any) -> Any:
        return _view(function, *args, **kwargs)

    # An operation takes its source location from its caller, which must stay the user's code.
    return module.dsl_user_op(view) if hasattr(function, "__wrapped__") else view


def _view(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    view, meant = original(*args, **kwargs), _unsigned_type(args, kwargs)
    trace = _trace.get(None)
    if meant is None or not _is_signed_view(view, meant) or (trace and meant.width > trace.widest):
        return view
    if trace:
        trace.mended.add(meant.width)
    return type(view)(view.value, meant)


def _loses_the_type(module: ModuleType, name: str) -> Callable[..., bool]:
    def guard(*args: Any, **kwargs: Any) -> bool:
        """Which functions do depends on the release, so it makes the view once more to see."""
        meant = _unsigned_type(args, kwargs)
        return bool(meant) and _is_signed_view(patch.original(module, name)(*args, **kwargs), meant)

    return guard
