"""Functions of ours that dynamo meets while it traces a program."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def called_while_tracing(function: Function) -> Function:
    """Have dynamo call the function, and take its result as a constant."""
    vars(function)["_dynamo_marked_constant"] = True
    # Dynamo stores the result under this name in the traced code's globals, which may be ours.
    function.__name__ = f"__autopatch_{function.__name__}"
    function.__code__ = function.__code__.replace(co_name=function.__name__)
    return function
