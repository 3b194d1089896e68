"""`jax.nn.log_softmax` is -inf for float16 logits over a large vocabulary, so the loss is inf.

It holds the sum of the exponentials in float16, which overflows above 65504. That takes more
classes than that, with logits that are still flat, as at the start of training. `logsumexp` is then
inf, and `softmax` all zeros.

For float16 and such a long axis, the patch also sums in float32, and uses that for the rows whose
sum overflowed. Other rows keep their bits, and other types and lengths their program.
"""

from __future__ import annotations

import math

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30",
    upstream="https://github.com/jax-ml/jax/issues/40409",
)

LARGEST_FLOAT16 = 65504


def can_overflow(terms: Any, axis: Any) -> bool:
    """No term is above 1."""
    if arguments.type_name(terms) != "float16":
        return False
    axes = (
        range(terms.ndim) if axis is None else axis if isinstance(axis, (tuple, list)) else [axis]
    )
    length = math.prod(terms.shape[each] for each in axes if each in range(-terms.ndim, terms.ndim))
    # A symbolic length, under jax.export, can be anything.
    return not isinstance(length, int) or length > LARGEST_FLOAT16


def finite_log_sum(log_sum: Any, terms: Any, axis: Any, keepdims: bool, where: Any) -> Any:
    import jax.numpy as jnp

    if not can_overflow(terms, axis):
        return log_sum
    total = jnp.sum(terms, axis, "float32", keepdims=keepdims, where=where)
    overflowed = jnp.isposinf(log_sum)
    wide = jnp.log(jnp.where(overflowed, abs(total), 1))
    return jnp.where(overflowed, wide.astype(log_sum.dtype), log_sum)


def finite_log_sum_exp(log_sum: Any, shifted: Any, axis: Any, where: Any) -> Any:
    import jax.numpy as jnp

    if not can_overflow(shifted, axis):
        return log_sum
    return finite_log_sum(log_sum, jnp.exp(shifted), axis, True, where)


def nonzero_softmax(result: Any, terms: Any, axis: Any) -> Any:
    import jax.numpy as jnp

    if not can_overflow(terms, axis):
        return result
    total = jnp.sum(terms, axis, "float32", keepdims=True)
    overflowed = jnp.isposinf(total.astype(terms.dtype))
    wide = terms.astype("float32") / jnp.where(overflowed, total, 1)
    return jnp.where(overflowed, wide.astype(result.dtype), result)


FUNCTIONS, SPECIAL = "jax._src.nn.functions", "jax._src.ops.special"
patch.edit(
    FUNCTIONS,
    "- shifted_logsumexp",
    "- _finite_log_sum_exp(shifted_logsumexp, shifted, axis, where)",
    "log_softmax",
    names={"_finite_log_sum_exp": finite_log_sum_exp},
)
patch.edit(
    SPECIAL,
    "lax.log(sumexp)",
    "_finite_log_sum(lax.log(sumexp), exp_a, dims, keepdims, where)",
    names={"_finite_log_sum": finite_log_sum},
)
OLD, NEW = "return result", "return _nonzero_softmax(result, unnormalized, axis)"
NAMES = {"_nonzero_softmax": nonzero_softmax}
for function in ("_softmax", "_softmax_deprecated"):
    patch.edit(FUNCTIONS, OLD, NEW, function, names=NAMES).otherwise(
        SPECIAL, OLD, NEW, function, names=NAMES
    )


def overflows(x: Any = None, axis: Any = -1, where: Any = None, *args: Any, **kwargs: Any) -> bool:
    import numpy as np

    if not can_overflow(x, axis):
        return False
    logits, mask = arguments.floats(x), arguments.values(True if where is None else where)
    if logits is None or mask is None:
        return False
    logits = np.where(mask, logits, -np.inf)
    with np.errstate(invalid="ignore"):
        return bool(
            (np.exp(logits - logits.max(axis, keepdims=True)).sum(axis) > LARGEST_FLOAT16).any()
        )


def logsumexp_overflows(
    a: Any = None, axis: Any = None, b: Any = None, *args: Any, where: Any = None, **kwargs: Any
) -> bool:
    return b is None and overflows(a, axis, where)


@patch.after(FUNCTIONS)
def watch_softmax(module: ModuleType) -> None:
    patch.watch(module, "log_softmax", when=overflows)
    patch.watch(module, "softmax", when=overflows)


@patch.after(SPECIAL)
def watch_logsumexp(module: ModuleType) -> None:
    patch.watch(module, "logsumexp", when=logsumexp_overflows)
