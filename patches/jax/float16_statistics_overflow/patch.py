"""`jnp.linalg.norm`, `std`, `nanmean` and `average` give inf or 0 for ordinary float16 data.

Each holds a sum, a square or a count in float16, although the result fits. The norm of a vector
with an element above 255 is inf, and that of a million gradients of 1e-4 is 0. `nanmean` of more
than 65504 elements is 0 or NaN, and in bfloat16 it can be off by several percent. `vector_norm`,
`matrix_norm` and `nanstd` follow. It was found by trying the reductions on large float16 input.

For those types the patch also computes in float32, and takes that result where the other is off by
more than a sixty-fourth. Other results and their gradients keep their bits, and other types their
program. Sparse arrays are left as they are.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments, wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")

LINALG, REDUCTIONS = "jax._src.numpy.linalg", "jax._src.numpy.reductions"
# These norms raise nothing to a power.
PLAIN_ORDERS = (0, 1, float("inf"), float("-inf"))


def deviation(variance: Any, a: Any, dtype: Any, **options: Any) -> Any:
    import jax
    import numpy as np

    if (arguments.type_name(a) if dtype is None else np.dtype(dtype).name) != "float16":
        return jax.lax.sqrt(variance(a, dtype=dtype, **options))
    from . import in_float32

    return in_float32.deviation(variance(a, dtype="float32", **options))


def nanmean(narrow: Any, a: Any, axis: Any, where: Any) -> Any:
    if not arguments.is_half_precision(narrow):
        return narrow
    from . import in_float32

    return in_float32.nanmean(narrow, a, axis, where)


def average(total: Any, weights_sum: Any, a: Any, weights: Any, axis: Any) -> Any:
    if arguments.type_name(total) != "float16":
        return total / weights_sum
    from . import in_float32

    return in_float32.average(total, weights_sum, a, weights, axis)


NAMES = {"_deviation": deviation, "_nanmean": nanmean, "_weighted_mean": average}
PRODUCTS = "sum(a * weights, axis=axis, keepdims=keepdims)"
patch.edit(REDUCTIONS, "lax.sqrt(var(", "(_deviation(var, ", "_std", names=NAMES)
patch.edit(REDUCTIONS, "lax.sqrt(nanvar(", "(_deviation(nanvar, ")
patch.edit(REDUCTIONS, "return td", "return _nanmean(td, a, axis, where)", "nanmean")
patch.edit(
    REDUCTIONS,
    f"{PRODUCTS} / weights_sum",
    f"_weighted_mean({PRODUCTS}, weights_sum, a, weights, axis)",
    "_average",
)


def takes_powers(x: Any = None, ord: Any = None, *args: Any, **kwargs: Any) -> bool:
    return arguments.type_name(x) == "float16" and ord not in PLAIN_ORDERS


def norm(
    original: Any, /, x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False
) -> Any:
    from . import in_float32

    return in_float32.norm(original, x, ord, axis, keepdims)


def guards() -> ModuleType:
    """Only `impact` calls a guard, so only it loads them."""
    from . import leaving_the_range

    return leaving_the_range


@patch.after(LINALG)
def widen_norms(module: ModuleType) -> None:
    # From 0.4.36 `norm` leaves single axes to `vector_norm`. Before, it is the other way round.
    delegates = "vector_norm" in patch.original(module, "norm").__wrapped__.__code__.co_names

    @wrapping.wrap_jitted(patch, module, "norm", static_argnames=("ord", "axis", "keepdims"))
    def any_norm(
        original: Any, /, x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False
    ) -> Any:
        is_left = delegates and takes_powers(x, ord) and has_one_axis(x, ord, axis)
        if is_left or not takes_powers(x, ord):
            return original(x, ord, axis, keepdims)
        return norm(original, x, ord, axis, keepdims)

    if delegates:

        @patch.wrap(module, "vector_norm", when=takes_powers)
        def vector_norm(original: Any, /, x: Any, **options: Any) -> Any:
            return norm(original, x, **options)

    patch.watch(module, "norm", when=lambda *args, **kwargs: guards().norm(*args, **kwargs))
    patch.watch(module, "vector_norm", when=lambda x, **options: guards().norm(x, **options))


def has_one_axis(x: Any, ord: Any, axis: Any) -> bool:
    if axis is None:
        return ord is not None and bool(x.ndim == 1)
    return not isinstance(axis, tuple) or len(axis) == 1


@patch.after("jax.experimental.sparse.transform", optional=True)
def skip_for_sparse_arrays(module: ModuleType) -> None:
    rules, original = module.sparse_rules_bcoo, module._pjit_sparse

    def call(environment: Any, *values: Any, name: str, jaxpr: Any, **params: Any) -> Any:
        is_ours = name.startswith("_dense_only_") and jaxpr.out_avals == jaxpr.in_avals[:1]
        if is_ours and any(value.is_sparse() for value in values):
            return values[:1]
        return original(environment, *values, name=name, jaxpr=jaxpr, **params)

    for primitive in [primitive for primitive, rule in rules.items() if rule is original]:
        patch.set_item(rules, primitive, call)


@patch.after(REDUCTIONS)
def watch(module: ModuleType) -> None:
    patch.watch(module, "std", when=lambda *args, **kwargs: guards().std(*args, **kwargs))
    patch.watch(module, "nanstd", when=lambda *args, **kwargs: guards().std(*args, **kwargs))
    patch.watch(module, "nanmean", when=lambda *args, **kwargs: guards().nanmean(*args, **kwargs))
    patch.watch(module, "average", when=lambda *args, **kwargs: guards().average(*args, **kwargs))
