"""The stand-in for callables that are not plain functions: jitted objects, C callables."""

from __future__ import annotations

from types import MethodType
from typing import Any

import wrapt


class CallableProxy(wrapt.CallableObjectProxy):  # type: ignore[type-arg, unused-ignore]
    def __init__(self, original: Any, layer: Any, owner: object, name: str) -> None:
        """Calls go to `layer.call`, which is looked up each time."""
        super().__init__(original)
        # wrapt forwards every other attribute to the original.
        self._self_layer = layer
        self._self_place = (owner, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._self_layer.call(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        binds = hasattr(type(self.__wrapped__), "__get__")
        return MethodType(self, instance) if binds and instance is not None else self

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        """Pickle and copy by name, as a function is."""
        owner, name = self._self_place
        if isinstance(owner, type(wrapt)):
            from pkgutil import resolve_name

            return resolve_name, (f"{owner.__name__}:{name}",)
        return getattr, (owner, name)

    def __copy__(self) -> CallableProxy:
        return self

    def __deepcopy__(self, memo: object) -> CallableProxy:
        return self
