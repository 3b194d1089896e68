"""`jax.scipy.linalg.expm` is off by several percent on small, harmless matrices.

It halves the matrix until a Pade approximant is accurate, and then squares the result. It rounds
the number of halvings down where the algorithm rounds it up, so the approximant is used up to twice
beyond its range. In float32, `expm(diag(15.6, 1))` is off by 3 %. A comparison with SciPy shows it.

The patch halves once more where that matters: where the powers of the halved matrix grow faster
than those of a number a fifth beyond the range. Every other matrix gives the same bits, which
includes most dense ones, since their powers grow more slowly than their norm suggests. The test
costs three matrix products. The further squaring does not count against `max_squarings`, so the
same matrices give NaN as before. `expm_frechet` and gradients follow.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")

# The largest 1-norm at which the approximant of each precision is accurate (Higham, 2005).
SINGLE, DOUBLE = 3.925724783138660, 5.371920351148152
# Up to here the approximant's error is at most 13 roundings in single precision, and 115 in double.
TOLERATED_EXCESS = 1.2


def is_out_of_range(A: Any, numpy: Any) -> Any:
    """The approximant's error depends on high powers of `A` (Al-Mohy and Higham, 2009)."""

    def norm(matrix: Any) -> Any:
        return abs(matrix).sum(-2, keepdims=True).max(-1, keepdims=True, initial=0)

    power = A / (DOUBLE if A.dtype.name in ("float64", "complex128") else SINGLE)
    power = power / 2 ** numpy.floor(numpy.log2(numpy.maximum(norm(power), 1))).astype(A.dtype)
    for _ in range(3):
        power = power @ power
    return (norm(power) > TOLERATED_EXCESS**8).any()


def further_squarings(A: Any) -> Any:
    import jax

    return is_out_of_range(jax.lax.stop_gradient(A), jax.numpy).astype(A.real.dtype)


MODULE, NAMES, FIXED = "jax._src.scipy.linalg", {"_further_squarings": further_squarings}, "ceil("
# Half the range makes jax count one more halving.
patch.edit(
    MODULE,
    "= 5.371920351148152",
    "= 5.371920351148152 / (1 + _further_squarings(A))",
    "_calc_P_Q",
    fixed=FIXED,
    names=NAMES,
)
patch.edit(
    MODULE,
    "= 3.925724783138660",
    "= 3.925724783138660 / (1 + _further_squarings(A))",
    "_calc_P_Q",
    fixed=FIXED,
)
patch.edit(
    MODULE,
    "n_squarings > max_squarings",
    "n_squarings - _further_squarings(jnp.asarray(A)) > max_squarings",
    "expm",
)
patch.edit(MODULE, "n_squarings, max_squarings)", "n_squarings, max_squarings + 1)", "expm")


def meets_the_bug(A: Any = None, **options: Any) -> bool:
    import numpy as np
    from jax._src import dtypes

    known = arguments.values(A)
    if known is None or known.ndim < 2 or known.shape[-1] != known.shape[-2]:
        return False
    dtype = dtypes.to_inexact_dtype(dtypes.canonicalize_dtype(known.dtype))
    with np.errstate(all="ignore"):
        return bool(is_out_of_range(known.astype(dtype), np))


@patch.after(MODULE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "expm", when=meets_the_bug)
