"""A call of a FlagGems operator, with its arguments in one list however they were passed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple


class Parameter(NamedTuple):
    name: str
    default: Any
    keyword_only: bool


def parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    import inspect

    found = [
        Parameter(p.name, None if p.default is p.empty else p.default, p.kind is p.KEYWORD_ONLY)
        for p in inspect.signature(function).parameters.values()
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    # Some in-place operators are declared as (*args, **kwargs).
    return found or [Parameter("input", None, False)]


class Call:
    """`call[n]` is the n-th argument. The order is torch's; the names vary from file to file."""

    def __init__(
        self,
        original: Callable[..., Any],
        parameters: Sequence[Parameter],
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
    ) -> None:
        rest = parameters[len(args) :]
        self.original = original
        self.parameters = parameters
        self.values = [*args, *(kwargs.get(each.name, each.default) for each in rest)]
        known = {each.name for each in rest}
        self.unknown = {name: value for name, value in kwargs.items() if name not in known}

    def __getitem__(self, place: int) -> Any:
        return self.values[place]

    def run(self, changes: Mapping[int, Any]) -> Any:
        """Call FlagGems, with other values in some places."""
        args, kwargs = [], dict(self.unknown)
        for place, parameter in enumerate(self.parameters):
            value = changes.get(place, self.values[place])
            if parameter.keyword_only:
                kwargs[parameter.name] = value
            else:
                args.append(value)
        return self.original(*args, **kwargs)
