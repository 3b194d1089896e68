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
    *("conv1d", "conv2d", "rms_norm", "scaled_dot_product_attention", "ctc_loss"),
    *("greater", "isclose", "isfinite", "one_hot", "__or__", "__ior__"),
    *("resolve_conj", "resolve_neg"),
}


@patch.probe
def kernels_are_registered_as_they_are(module: ModuleType) -> bool:
    return patch.finds(module, faulty="self.lib.impl(key, fn, device_key)")


class Composite:
    """Every such operator runs through `call`, so that `autopatch impact` counts their calls."""

    @staticmethod
    def call(key: str, kernel: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        return kernel(*args, **kwargs)


@patch.after("flag_gems.runtime.register", "flag_gems.runtime.op_registrar")
def fix(module: ModuleType) -> None:
    import torch

    grad_is_enabled, any_requires_grad = torch.is_grad_enabled, torch._C._any_requires_grad

    def wants_gradient(key: str, kernel: Any, args: Any, kwargs: Any) -> bool:
        return bool(any_requires_grad(*args, **kwargs) and grad_is_enabled())

    @patch.wrap(Composite, "call", when=wants_gradient, bound=True)
    def from_its_parts(original: Any, key: str, kernel: Any, args: Any, kwargs: Any) -> Any:
        return torch_kernels.overload(key).decompose(*args, **kwargs)

    registrar = getattr(module, "Register", None) or module.GeneralOpRegistrar
    register = registrar.register_impl

    @functools.wraps(register)
    def register_impl(self: Any, key: str, fn: Any, *args: Any, **kwargs: Any) -> Any:
        return register(self, key, routed(key, fn), *args, **kwargs)

    # Assigned by hand, so that `impact --observe` keeps the route. Alone it changes no result.
    registrar.register_impl = register_impl


@functools.cache
def routed(key: str, kernel: Callable[..., Any]) -> Callable[..., Any]:
    if key.partition(".")[0] in LEFT_ALONE or not torch_kernels.is_composite(key):
        return kernel

    @functools.wraps(kernel)
    def operator(*args: Any, **kwargs: Any) -> Any:
        return Composite.call(key, kernel, args, kwargs)

    return operator
