"""`number / tensor` gives inf or NaN for a float16 divisor below about 1.5e-5.

torch multiplies the number by the tensor's reciprocal, which overflows although the quotient fits:
`1e-3 / 1e-5` is inf, and `0 / 1e-5` is NaN. It was found by comparing with `torch.div` and NumPy.

The patch multiplies just those divisors by 1024, and their quotients by 1024 again. Every other
element keeps its bits, and so does its gradient. No value is cast, so a trace made with float16
still runs with float32. An eager float16 division takes seven small kernels more.

`torch.jit.script` has its own copy of the faulty formula in C++, which the patch cannot reach:
divide a float32 tensor there.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
)

LARGEST_OVERFLOWING = 2**-16


def divide_by_half(number: Any, divisor: Any) -> Any:
    # A power of two scales without rounding.
    scale = (divisor.abs() <= LARGEST_OVERFLOWING).to(divisor.dtype) * 1023 + 1
    return (divisor * scale).reciprocal() * number * scale


def overflows(self: Any) -> bool:
    import torch

    return (
        self.dtype is torch.float16
        and values.can_read(self)
        and bool((self.detach().reciprocal().isinf() & (self != 0)).any())
    )


patch.edit(
    "torch._tensor",
    "self.reciprocal() * other",
    "_divide_by_half(other, self) if self.dtype is torch.float16 else self.reciprocal() * other",
    within="Tensor.__rdiv__",
    names={"_divide_by_half": divide_by_half},
    when=overflows,
)
