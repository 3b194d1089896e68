"""`jax.scipy.linalg.expm` is off by several percent on small, harmless matrices.

It halves the matrix until a Pade approximant is accurate, and then squares the result. It rounds
the number of halvings down where the algorithm rounds it up, so the approximant is used up to
twice beyond its range. In float32, `expm(diag(15.6, 1))` is off by 3 %.

The patch rounds up. Every matrix with a 1-norm above 3.93 (5.37 in double precision) gets one more
squaring, so its result moves in the last digits even where it was nearly right; smaller matrices
give the same bits. That squaring does not count against `max_squarings`: what was finite does not
turn into NaN. `expm_frechet` and gradients follow.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing, wrapping

patch = Patch(kind="wrong-result", affects=">=0.5", tested="0.12.1")

# The largest 1-norm at which the approximant of each precision is accurate (Higham, 2005).
LARGEST_NORM = {
    "float32": 3.925724783138660,
    "complex64": 3.925724783138660,
    "float64": 5.371920351148152,
    "complex128": 5.371920351148152,
}


@patch.probe
def rounds_halvings_down(module: ModuleType) -> bool:
    halvings = "jnp.maximum(0,jnp.floor(jnp.log2(A_L1/maxnorm)))A=A/2**n_squarings"
    return halvings in probing.code_of(patch, module, "_calc_P_Q")


@patch.after("jax._src.scipy.linalg")
def round_halvings_up(module: ModuleType) -> None:
    @wrapping.wrap_jitted(patch, module, "_calc_P_Q", static_argnames=())
    def _calc_P_Q(original: Any, /, A: Any) -> Any:
        import jax.numpy as jnp
        from jax import lax

        if A.ndim != 2 or A.dtype.name not in LARGEST_NORM:
            return original(A)  # It raises.
        excess = jnp.linalg.norm(lax.stop_gradient(A), 1) / LARGEST_NORM[A.dtype.name]
        halvings = jnp.maximum(0, jnp.ceil(jnp.log2(excess)))
        P, Q, further_halvings = original(A / (2**halvings).astype(A.dtype))
        return P, Q, halvings + further_halvings

    static = ("upper_triangular", "max_squarings")
    defaults = patch.original(module, "expm").__wrapped__.__kwdefaults__

    @wrapping.wrap_jitted(patch, module, "expm", static_argnames=static)
    def expm(original: Any, /, A: Any, **options: Any) -> Any:
        # For a batch, jax calls this function again with each matrix.
        if getattr(A, "ndim", None) == 2:
            options["max_squarings"] = (defaults | options)["max_squarings"] + 1
        return original(A, **options)

    wrapping.republish(patch, module, "expm", "jax.scipy.linalg")
