"""The objects that `Patch.wrap` puts in the place of a function."""

from __future__ import annotations

import sys

from .._base.report import describe, warn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def call_through(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return original(*args, **kwargs)


Function: Any = type(call_through)
# From 3.14 annotations are evaluated on first use, and may name what only a type checker imports.
_ANNOTATIONS = "__annotate__" if sys.version_info >= (3, 14) else "__annotations__"
_COPIED = (
    *("__module__", "__name__", "__qualname__", "__doc__"),
    *("__defaults__", "__kwdefaults__", "__type_params__", _ANNOTATIONS),
)
_GENERATOR, _COROUTINE, _AWAITABLE, _ASYNC_GENERATOR = 0x20, 0x80, 0x100, 0x200  # code flags


class Layer:
    """What a stand-in calls. It is looked up at each call, so copies follow a rollback."""

    def __init__(
        self,
        replacement: Callable[..., Any],
        guard: Callable[..., object] | None,
        patch_id: str,
        is_bound: bool = False,
    ) -> None:
        original: Any = None
        self.written = replacement  # by the patch's author
        self.guard = guard
        self.patch_id = patch_id
        self.is_bound = is_bound

        def call(*args: Any, **kwargs: Any) -> Any:
            return replacement(original, *args, **kwargs)

        def call_if_guarded(*args: Any, **kwargs: Any) -> Any:
            try:
                # bool() is not called: a library such as jax.numpy has a global of that name.
                meets_bug = True if guard(*args, **kwargs) else False  # type: ignore[misc]  # noqa: SIM210
            except any_error as error:
                problem = error
            else:
                if meets_bug:
                    return replacement(original, *args, **kwargs)
                return original(*args, **kwargs)
            # If the arguments were at fault, the library says so in its own words.
            result = original(*args, **kwargs)
            warn_once(patch_id, problem)
            return result

        # A stand-in has the original's globals, so all that it needs lives in its closure.
        # torch.compile could not trace an object of ours there.
        warn_once, any_error = _warn_once, Exception
        self.call = call_if_guarded if guard else call
        names = self.call.__code__.co_freevars
        self._cells = dict(zip(names, self.call.__closure__ or (), strict=True))

    @property
    def original(self) -> Any:
        return self._cells["original"].cell_contents

    @original.setter
    def original(self, function: Any) -> None:
        self._cells["original"].cell_contents = function

    def copy(self) -> Layer:
        replacement = self._cells["replacement"].cell_contents
        layer = Layer(replacement, self.guard, self.patch_id, self.is_bound)
        layer.written = self.written
        return layer

    def retire(self) -> None:
        self._cells["replacement"].cell_contents = call_through
        if self.guard:
            self._cells["guard"].cell_contents = lambda *args, **kwargs: False


_failed_guards: set[str] = set()


def _warn_once(patch_id: str, error: BaseException) -> None:
    if patch_id not in _failed_guards:
        _failed_guards.add(patch_id)
        warn(f"a call went unpatched, as the guard of patch {patch_id} raised {describe(error)}")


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
    if type(original) is Function:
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
    call: Any = layer.call
    code = call.__code__
    if original.__code__.co_flags & (_GENERATOR | _COROUTINE | _ASYNC_GENERATOR):
        call = _of_same_kind(original, call)
        code = call.__code__
    elif layer.is_bound and layer.guard:
        from .bound_calls import code_with_parameters

        code = code_with_parameters(original.__code__, code)
    # It gets its own code object, since torch.compile caches by code, and the original's globals,
    # since typing.get_type_hints resolves string annotations there.
    code = code.replace(co_name=original.__code__.co_name)
    function = Function(code, original.__globals__, None, None, call.__closure__)
    for attribute in _COPIED:
        if hasattr(original, attribute):
            setattr(function, attribute, getattr(original, attribute))
    if getattr(original, "__annotate__", True) is None:
        function.__annotations__ = original.__annotations__  # They are not deferred.
    vars(function).update(vars(original))
    # triton.jit and cute.compile follow __wrapped__, and would go around the patch.
    vars(function).pop("__wrapped__", None)
    try:
        function.__signature__ = _signature(original)
    except ValueError:
        pass  # It wraps a C function that has no signature.
    return function


def _signature(function: Any) -> object:
    import inspect

    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def _of_same_kind(original: Any, call: Callable[..., Any]) -> Any:
    """`inspect` knows generator and coroutine functions by their code alone."""

    def generator(*args: Any, **kwargs: Any) -> Any:
        return (yield from call(*args, **kwargs))

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    async def async_generator(*args: Any, **kwargs: Any) -> Any:
        inner = call(*args, **kwargs)
        step = inner.asend(None)
        while True:
            try:
                item = await step
            except StopAsyncIteration:
                return
            try:
                step = inner.asend((yield item))
            except GeneratorExit:
                await inner.aclose()
                raise
            except BaseException as error:
                step = inner.athrow(error)

    flags = original.__code__.co_flags
    if flags & _GENERATOR:
        awaitable = flags & _AWAITABLE
        code = generator.__code__
        generator.__code__ = code.replace(co_flags=code.co_flags | awaitable)
        return generator
    return coroutine if flags & _COROUTINE else async_generator
