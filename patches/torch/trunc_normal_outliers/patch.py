"""`nn.init.trunc_normal_` with a small `std` puts some weights at -2, far out in the tail.

It draws uniformly from [-1, 1) and applies `erfinv`, which is infinite at -1, so that draw lands on
the bound `a`: 100 standard deviations out for the usual `std=0.02`. It hits one bfloat16 weight in
256, and one float32 weight in 17 million.

The patch puts those draws just beyond the farthest finite one: at 3.1 standard deviations in
bfloat16, and at 5.5 in float32. Every other weight and the generator's state keep their bits.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.12",
    upstream="https://github.com/pytorch/pytorch/issues/145498",
)

# erfinv(1 - eps / 4). The draws closest to the poles are 1 - eps / 2 away from zero.
REACH = {"torch.bfloat16": 2.19, "torch.float16": 2.59, "torch.float32": 3.92}
REACH_OF_FLOAT64 = 5.92


def reach(tensor: Any) -> float:
    return REACH.get(str(tensor.dtype), REACH_OF_FLOAT64)


def drew_a_pole(tensor: Any, mean: float, std: float, a: float, b: float) -> bool:
    draws = getattr(tensor, "_local_tensor", tensor)
    farthest = reach(draws) * std * 2**0.5
    return values.can_read(draws) and bool(
        (mean - a > farthest and (draws == -1).any())
        or (b - mean > farthest and (draws == 1).any())
    )


patch.edit(
    "torch.nn.init",
    "tensor.erfinv_()",
    "tensor.erfinv_().clamp_(-_reach(tensor), _reach(tensor))",
    within="_no_grad_trunc_normal_",
    fixed="tensor.normal_(mean, std",
    names={"_reach": reach},
    when=drew_a_pole,
)
