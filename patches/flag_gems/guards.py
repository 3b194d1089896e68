"""Makes a guard, which takes all that an operator takes, of a test of its first arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from .call import Parameter


def guard_for(test: Callable[..., Any], parameters: Sequence[Parameter]) -> Callable[..., Any]:
    """A test that declares `*rest` takes the call as it comes."""
    import inspect

    code = test.__code__
    if code.co_flags & inspect.CO_VARARGS:
        return test
    leading = parameters[: code.co_argcount]
    has_only_parameters = code.co_nlocals == len(leading) == code.co_argcount
    if has_only_parameters and not (code.co_cellvars or code.co_freevars):
        return _with_signature(test, leading)

    def meets_the_fault(*args: Any, **kwargs: Any) -> Any:
        rest = [kwargs.get(each.name, each.default) for each in leading[len(args) :]]
        return test(*args[: len(leading)], *rest)

    return meets_the_fault


def _with_signature(test: Callable[..., Any], leading: Sequence[Parameter]) -> Callable[..., Any]:
    """The test's own code, declared as `(leading..., *rest, **options)` with FlagGems' defaults.

    The interpreter then sorts the arguments. Doing that in Python doubles the cost of a guard,
    and an operator on small tensors, which takes 25 microseconds, may have four of them.
    """
    import inspect

    code = test.__code__.replace(
        co_varnames=(*(each.name for each in leading), "*rest", "**options"),
        co_nlocals=len(leading) + 2,
        co_flags=test.__code__.co_flags | inspect.CO_VARARGS | inspect.CO_VARKEYWORDS,
    )
    return FunctionType(code, test.__globals__, None, tuple(each.default for each in leading))
