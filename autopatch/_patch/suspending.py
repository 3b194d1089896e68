"""Stand-ins for generator and coroutine functions, which `inspect` tells by their code alone."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any


def of_same_kind(original: Any, call: Callable[..., Any]) -> Any:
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
    if flags & inspect.CO_GENERATOR:
        awaitable = flags & inspect.CO_ITERABLE_COROUTINE  # types.coroutine
        code = generator.__code__
        generator.__code__ = code.replace(co_flags=code.co_flags | awaitable)
        return generator
    return coroutine if flags & inspect.CO_COROUTINE else async_generator
