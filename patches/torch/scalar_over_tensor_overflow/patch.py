"""`number / tensor` gives inf or NaN for a float16 divisor below about 1.5e-5.

torch multiplies the number by the tensor's reciprocal, which overflows although the quotient fits:
`1e-3 / 1e-5` is inf, and `0 / 1e-5` is NaN. It was found by comparing with `torch.div` and NumPy.

The patch multiplies just those divisors by 1024, and their quotients by 1024 again. Every other
element keeps its bits, and so does its gradient. No value is cast, so a trace made with float16
still runs with float32. An eager float16 division takes seven small kernels more.

The derivative squares the reciprocal, which overflows for divisors below 0.004. In eager code the
patch multiplies by the reciprocal twice there.

`torch.jit.script` has its own copy of the faulty formula in C++, which the patch cannot reach:
divide a float32 tensor there.
"""

from __future__ import annotations

import functools
from typing import Any

from autopatch import Patch

from .. import values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
)

LARGEST_OVERFLOWING = 2**-16


def scaled_quotient(number: Any, divisor: Any) -> Any:
    import torch

    # A power of two scales without rounding.
    scale = (divisor.abs() <= LARGEST_OVERFLOWING).to(divisor.dtype) * 1023 + 1
    quotient = (divisor * scale).reciprocal() * number
    if not quotient.is_complex():
        return quotient * scale
    # A complex product would lose the sign of a zero.
    return torch.view_as_complex(torch.view_as_real(quotient) * scale.unsqueeze(-1))


@functools.cache
def careful_reciprocal() -> Any:
    import torch

    class Reciprocal(torch.autograd.Function):
        @staticmethod
        def forward(ctx: Any, x: Any) -> Any:
            ctx.save_for_backward(result := x.reciprocal())
            return result

        @staticmethod
        def backward(ctx: Any, gradient: Any) -> Any:
            (result,) = ctx.saved_tensors
            square = result * result
            return torch.where(square.isinf(), -gradient * result * result, -gradient * square)

    return Reciprocal.apply


def divide_by_half(number: Any, divisor: Any) -> Any:
    import torch

    is_recorded = divisor.requires_grad and torch.is_grad_enabled()
    if not (is_recorded and isinstance(number, (int, float, complex)) and values.can_read(divisor)):
        return scaled_quotient(number, divisor)
    if torch.autograd.forward_ad.unpack_dual(divisor).tangent is not None:
        return scaled_quotient(number, divisor)
    # Autograd records the plain formula, which saves one tensor, and the values are then replaced.
    quotient = careful_reciprocal()(divisor) * number
    quotient.detach().copy_(scaled_quotient(number, divisor.detach()))
    return quotient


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
