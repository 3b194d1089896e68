"""`torch.distributions.Kumaraswamy(a, b).mode` is NaN for ordinary parameters.

Its formula is wrong, and takes the logarithm of a negative number.

The patch computes `((a - 1) / (a * b - 1)) ** (1 / a)`, where `a` is `concentration1` and `b` is
`concentration0`. The mode stays NaN where `a < 1` or `b < 1`, and where both are 1.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/173912",
)


def has_a_peak(distribution: Any) -> Any:
    a, b = distribution.concentration1, distribution.concentration0
    return (a >= 1) & (b >= 1) & ((a > 1) | (b > 1))


def may_have_a_peak(self: Any) -> bool:
    return not values.can_read(self.concentration1) or bool(has_a_peak(self).any())


@patch.probe
def takes_the_log_of_a_negative(module: ModuleType) -> bool:
    return patch.finds(module, "Kumaraswamy.mode", faulty="(-self.concentration0).log1p()")


@patch.after("torch.distributions.kumaraswamy")
def use_the_right_formula(module: ModuleType) -> None:
    import torch

    @patch.wrap(module.Kumaraswamy, "mode", when=may_have_a_peak)
    def mode(original: Any, /, self: Any) -> Any:
        a, b = self.concentration1, self.concentration0
        dtype = torch.promote_types(a.dtype, b.dtype)  # result_type breaks torch.compile.
        if not dtype.is_floating_point:
            dtype = torch.get_default_dtype()
        defined = has_a_peak(self)
        # a * b overflows float16 early. The stand-in 2 keeps NaN out of the other gradients.
        working = torch.promote_types(dtype, torch.float32)
        a, b = (torch.where(defined, parameter.to(working), 2) for parameter in (a, b))
        # a * b - 1, written so that nothing cancels when both are near 1.
        peak = ((a - 1) / ((a - 1) + a * (b - 1))) ** (1 / a)
        return torch.where(defined, peak, torch.nan).to(dtype)
