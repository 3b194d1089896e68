"""`jax.nn.gelu` has a NaN gradient for float16 input beyond 148 or -148.

Its default, the tanh approximation, cubes the input. The slope of the cube overflows there, and the
backward pass multiplies it by the tanh's slope of zero. One large activation then spoils a whole
step, and loss scaling does not help. It was found by trying the activations on large float16 input.

Beyond 16, where the tanh has long been flat, the patch cubes only the fraction of a float16 input.
Results and all other gradients are unchanged.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")

BOUND = 16
FIRST_OVERFLOW = 147.8  # Three times its square is the largest float16.


def bounded(x: Any) -> Any:
    if arguments.type_name(x) != "float16":
        return x
    import jax.numpy as jnp

    # Subtracting a step function leaves the gradient's arithmetic as it is. A clip's own slope
    # would part a multiplication from an addition, which some processors round once, and `jet`
    # cannot run a custom derivative.
    is_far = jnp.where(abs(x) < jnp.inf, abs(x), 0) > BOUND
    return x - jnp.where(is_far, jnp.floor(x), 0)


def overflows(x_arr: Any) -> bool:
    if arguments.type_name(x_arr) != "float16" or not arguments.is_differentiated(x_arr):
        return False
    known = arguments.floats(x_arr)
    return known is not None and bool((abs(known) > FIRST_OVERFLOW).any())


patch.edit(
    "jax._src.nn.functions",
    "x_arr ** 3",
    "_bounded(x_arr) ** 3",
    within="gelu",
    names={"_bounded": bounded},
    when=overflows,
)
