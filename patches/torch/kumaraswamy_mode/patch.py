"""`torch.distributions.Kumaraswamy(a, b).mode` is NaN for ordinary parameters.

Its formula is wrong, and takes the logarithm of a negative number.

The patch replaces it with `((a - 1) / (a * b - 1)) ** (1 / a)`, where `a` is `concentration1` and
`b` is `concentration0`. The mode stays NaN where `a < 1` or `b < 1`, and where both are 1.

Releases before 2.11 were not run, and are left alone although they may have the bug.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.11",
    tested="2.14.1",
    upstream="https://github.com/pytorch/pytorch/issues/173912",
)


@patch.probe
def takes_the_log_of_a_negative(module: ModuleType) -> bool:
    import linecache

    distribution = getattr(module, "Kumaraswamy", None)
    if not hasattr(distribution, "mode"):
        return False
    mode = patch.original(distribution, "mode")
    code = getattr(getattr(mode, "fget", mode), "__code__", None)
    return code is not None and any(
        "(-self.concentration0).log1p()" in linecache.getline(code.co_filename, number)
        for _, _, number in code.co_lines()
        if number
    )


@patch.after("torch.distributions.kumaraswamy")
def use_the_right_formula(module: ModuleType) -> None:
    import torch

    def mode(self: Any) -> Any:
        a, b = self.concentration1, self.concentration0
        dtype = torch.promote_types(a.dtype, b.dtype)  # result_type breaks torch.compile.
        if not dtype.is_floating_point:
            dtype = torch.get_default_dtype()
        defined = (a >= 1) & (b >= 1) & ((a > 1) | (b > 1))
        # a * b overflows float16 early. The stand-in 2 keeps NaN out of the other gradients.
        working = torch.promote_types(dtype, torch.float32)
        a, b = (torch.where(defined, parameter.to(working), 2) for parameter in (a, b))
        # a * b - 1, written so that nothing cancels when both are near 1.
        peak = ((a - 1) / ((a - 1) + a * (b - 1))) ** (1 / a)
        return torch.where(defined, peak, torch.nan).to(dtype)

    patch.set(module.Kumaraswamy, "mode", property(mode))
