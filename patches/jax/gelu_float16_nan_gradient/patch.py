"""`jax.nn.gelu` has a NaN gradient for float16 input beyond 148 or -148.

Its default, the tanh approximation, cubes the input. The slope of the cube overflows there, and the
backward pass multiplies it by the tanh's slope of zero. One large activation then spoils a whole
step, and loss scaling does not help. It was found by trying the activations on large float16 input.

The patch bounds the cube's float16 input at 16, where the tanh has long been flat. Results and all
other gradients are unchanged.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import arguments

patch = Patch(kind="wrong-result", affects=">=0.4.30")

BOUND = 16
FIRST_OVERFLOW = 147.8  # Three times its square is the largest float16.


def bounded(x: Any) -> Any:
    if arguments.type_name(x) != "float16":
        return x
    from jax._src.custom_derivatives import custom_jvp

    clip = custom_jvp(lambda value: value.clip(-BOUND, BOUND))
    # Its own slope would part a multiplication from an addition, which some processors round once.
    clip.defjvps(lambda tangent, *_: tangent)
    return clip(x)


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
