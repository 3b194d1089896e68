"""The objects that `Patch.wrap` puts in the place of a function."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def call_through(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return original(*args, **kwargs)


_Function: Any = type(call_through)
_COPIED = ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__")


class Layer:
    """What a stand-in calls. It is looked up at each call, so copies follow a rollback."""

    def __init__(self, replacement: Callable[..., Any], original: Any) -> None:
        def call(*args: Any, **kwargs: Any) -> Any:
            return replacement(original, *args, **kwargs)

        # The two live in the closure's cells: torch.compile cannot trace an object of ours there.
        self.call = call
        self._original, self._replacement = call.__closure__ or ()

    @property
    def original(self) -> Any:
        return self._original.cell_contents

    @original.setter
    def original(self, function: Any) -> None:
        self._original.cell_contents = function

    @property
    def replacement(self) -> Any:
        return self._replacement.cell_contents

    @replacement.setter
    def replacement(self, function: Any) -> None:
        self._replacement.cell_contents = function


def function_in(attribute: Any) -> Any:
    """The callable inside a descriptor, or the attribute itself."""
    if isinstance(attribute, (staticmethod, classmethod)):
        return attribute.__func__
    if isinstance(attribute, property):
        return attribute.fget
    if _is_cached_property(attribute):
        return attribute.func
    return attribute


def stand_in_for(attribute: Any, layer: Layer, owner: object, name: str) -> Any:
    """An attribute of the same kind whose callable goes through `layer`."""
    original = function_in(attribute)
    if type(original) is _Function:
        stand_in = _plain_function(original, layer)
    elif callable(original):
        from .proxy import CallableProxy

        stand_in = CallableProxy(original, layer, owner, name)
    else:
        raise TypeError(f"{name!r} cannot be wrapped: a {type(original).__name__} is not callable")

    if isinstance(attribute, (staticmethod, classmethod)):
        return type(attribute)(stand_in)
    if isinstance(attribute, property):
        return attribute.getter(stand_in)
    if _is_cached_property(attribute):
        cached = type(attribute)(stand_in)
        cached.__set_name__(owner, name)
        return cached
    return stand_in


def _is_cached_property(attribute: object) -> bool:
    return (type(attribute).__module__, type(attribute).__name__) == (
        "functools",
        "cached_property",
    )


def _plain_function(original: Any, layer: Layer) -> Any:
    import inspect

    # Its own code object, since torch.compile caches by code. The original's globals, since
    # typing.get_type_hints resolves string annotations there.
    code = layer.call.__code__.replace(co_name=original.__code__.co_name)
    function = _Function(code, original.__globals__, None, None, layer.call.__closure__)
    for attribute in _COPIED:
        setattr(function, attribute, getattr(original, attribute))
    vars(function).update(vars(original))
    # triton.jit and cute.compile follow __wrapped__, and would go around the patch.
    vars(function).pop("__wrapped__", None)
    try:
        function.__signature__ = inspect.signature(original)
    except ValueError:
        pass  # It wraps a C function that has no signature.
    if inspect.iscoroutinefunction(original) and hasattr(inspect, "markcoroutinefunction"):
        inspect.markcoroutinefunction(function)
    return function
