"""No gradient flows through `F.pad`, `square`, `tile`, `hstack`, `conv3d`, `selu` and some more.

torch has no derivative for these operators: it differentiates the simpler ones that they are made
of. FlagGems replaces them by a kernel, which autograd can't see into. The backward pass warns
once, and the parameters before that point get no gradient or only a part of it.

When a gradient is wanted, the patch runs torch's own definition, whose parts are FlagGems'
operators wherever it has them. torch's warning may remain. Calls that need no gradient keep the
kernel, and so do direct calls such as `flag_gems.tile`, which like all others have no gradient.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import torch_kernels

patch = Patch(kind="wrong-result", affects=">=4.2.0")

# These have an autograd function of their own, give bools, or return their argument.
LEFT_ALONE = {
    *("conv1d", "conv2d", "rms_norm", "scaled_dot_product_attention"),
    *("greater", "isclose", "isfinite", "one_hot", "__or__", "__ior__"),
    *("resolve_conj", "resolve_neg"),
}


@patch.probe
def kernels_are_registered_as_they_are(module: ModuleType) -> bool:
    return patch.finds(module, faulty="self.lib.impl(key, fn, device_key)")


@patch.after("flag_gems.runtime.register", "flag_gems.runtime.op_registrar")
def fix(module: ModuleType) -> None:
    registrar = getattr(module, "Register", None) or module.GeneralOpRegistrar

    @patch.wrap(registrar, "register_impl")
    def register(
        original: Callable[..., Any], self: Any, key: str, fn: Any, *args: Any, **kwargs: Any
    ) -> Any:
        return original(self, key, differentiable(key, fn), *args, **kwargs)


@functools.cache
def differentiable(key: str, kernel: Callable[..., Any]) -> Callable[..., Any]:
    import torch

    if key.partition(".")[0] in LEFT_ALONE or not torch_kernels.is_composite(key):
        return kernel
    definition = torch_kernels.overload(key).decompose
    grad_is_enabled, any_requires_grad = torch.is_grad_enabled, torch._C._any_requires_grad

    @functools.wraps(kernel)
    def operator(*args: Any, **kwargs: Any) -> Any:
        if grad_is_enabled() and any_requires_grad(*args, **kwargs):
            return definition(*args, **kwargs)
        return kernel(*args, **kwargs)

    return operator
