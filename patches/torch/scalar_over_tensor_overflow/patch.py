"""`number / tensor` gives inf or NaN for a float16 divisor below about 1.5e-5.

torch multiplies the number by the tensor's reciprocal, which overflows although the quotient fits:
`1e-3 / 1e-5` is inf, and `0 / 1e-5` is NaN.

For a float16 tensor and a real number, the patch computes in float32 and rounds once. Other
float16 quotients and their gradients can therefore move in the last digits. Other types are left
alone, and so is autocast on an accelerator, which already computes and returns float32.

`torch.compile`, `torch.export` and `torch.jit.trace` record the fix, and patched and unpatched runs
do not share entries of the AOTAutograd cache. `torch.jit.script` has its own copy of the faulty
formula in C++, which the patch cannot reach: divide a float32 tensor there.

Releases before 2.11 were not run, and are left alone although they may have the bug.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=2.11", tested="2.14.1")


@patch.probe
def multiplies_by_the_reciprocal(module: ModuleType) -> bool:
    tensor = getattr(sys.modules.get("torch._tensor"), "Tensor", None)
    if not hasattr(tensor, "__rdiv__"):
        return False
    formula = getattr(patch.original(tensor, "__rdiv__"), "__wrapped__", None)
    return getattr(getattr(formula, "__code__", None), "co_names", None) == ("reciprocal",)


@patch.after("torch._tensor")
def divide_in_float32(module: ModuleType) -> None:
    from numbers import Real

    import torch

    # __rdiv__ and __rtruediv__ are one dispatcher around the formula. It hands itself to
    # __torch_function__, whose handlers look it up by identity, so it stays and the formula in
    # its closure is replaced.
    dispatcher = patch.original(module.Tensor, "__rdiv__")
    original = dispatcher.__wrapped__
    cell = dispatcher.__closure__[dispatcher.__code__.co_freevars.index("f")]

    def is_autocast(device_type: str) -> bool:
        if device_type == "cpu" or not torch.amp.is_autocast_available(device_type):
            return False  # Autocast on the CPU leaves reciprocal in float16.
        return bool(torch.is_autocast_enabled(device_type))

    def rdiv(self: Any, other: Any) -> Any:
        if (
            isinstance(self, module.Tensor)
            and self.dtype is torch.float16
            and isinstance(other, (Real, torch.SymInt, torch.SymFloat))
            and not is_autocast(self.device.type)
        ):
            return original(self.float(), other).half()
        return original(self, other)

    cell.cell_contents = rdiv
    patch.on_undo(lambda: setattr(cell, "cell_contents", original))


@patch.after("torch._functorch._aot_autograd.autograd_cache")
def separate_cache_entries(module: ModuleType) -> None:
    # This cache is keyed on a graph in which the division is still `/`, with or without the
    # patch. Inductor's own cache, below it, is keyed on what the division has become.
    @patch.wrap(module.AOTAutogradCacheDetails, "__init__")
    def __init__(original: Any, /, self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        self.float16_rdiv_in_float32 = True  # Every attribute goes into the key.
