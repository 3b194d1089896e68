"""`nnx.jit` raises ValueError when it is given both `in_shardings` and a static argument.

jax matches `in_shardings` against the traced arguments, and flax against all of them.

The patch gives flax's own uses a `None` in the place of each static argument. One that has a
default keeps its error, since a call that leaves it out works only without that `None`.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=0.10.7,<0.12.1",
    upstream="https://github.com/google/flax/issues/4989",
)


def static_places(function: Any, numbers: Any, names: Any) -> list[int]:
    """The positions of the static arguments that each call must pass."""
    import inspect

    if numbers is None and names is None:
        return []
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []
    if numbers is None:
        # An iterator is left for jax to read.
        names = [names] if isinstance(names, str) else names if hasattr(names, "__len__") else []
        numbers = [place for place, each in enumerate(parameters) if each.name in names]
    numbers = [numbers] if isinstance(numbers, int) else numbers
    return [
        place
        for place, each in enumerate(parameters)
        if place in numbers
        and each.default is each.empty
        and each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    ]


def for_all_arguments(function: Any, numbers: Any, names: Any, shardings: Any) -> Any:
    if type(shardings) not in (tuple, list):
        return shardings
    for place in static_places(function, numbers, names):
        shardings = (*shardings[:place], None, *shardings[place:])
    return shardings


def for_all_results(function: Any, numbers: Any, names: Any, first: Any, *rest: Any) -> Any:
    """flax returns the arguments first."""
    return for_all_arguments(function, numbers, names, first), *rest


def has_both(fun: Any, in_shardings: Any, static_argnums: Any, static_argnames: Any) -> bool:
    return for_all_arguments(fun, static_argnums, static_argnames, in_shardings) is not in_shardings


STATIC = "fun, static_argnums, static_argnames"

patch.edit(
    "flax.nnx.transforms.compilation",
    "JitFn(fun, in_shardings,",
    f"JitFn(fun, (in_shardings := _for_all_arguments({STATIC}, in_shardings)),",
    within="JitWrapped.__init__",
    names={"_for_all_arguments": for_all_arguments},
    fixed="_resolve_argnums(",
    when=has_both,
)
patch.edit(
    "flax.nnx.transforms.compilation",
    "out_shardings=(",
    f"out_shardings=_for_all_results({STATIC},",
    within="JitWrapped.__init__",
    names={"_for_all_results": for_all_results},
    fixed="_resolve_argnums(",
)
