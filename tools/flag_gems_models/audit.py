"""Finds the operators that differ from torch's, on the calls that a model really makes.

Each new form of call is tried on copies of its arguments, with both kernels. The model then goes on
with FlagGems' result if that was right, and else with torch's, so one run shows every fault.
"""

from __future__ import annotations

from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from ..flag_gems_sweep.workers import describe
from .interception import Kernel

# Of the norm of a result, by the bytes of the narrowest float among the arguments.
TOLERANCE = {2: 2e-2, 4: 2e-3, 8: 2e-3}
# How many results have a defined value. Attention also returns a seed and a debugging mask, and
# `topk` may name any of equal elements.
DEFINED = {"empty": 0, "resize": 0, "attention_forward": 1, "flash_attention": 1, "topk": 1}


class Audit:
    def __init__(self) -> None:
        self.faults: list[dict[str, str]] = []
        self.is_right: dict[str, bool] = {}
        # While an operator runs, whose kernels serve the operators that it calls.
        self.inner: str | None = None

    def check(self, name: str, gems: Kernel, torchs: Kernel, args: Any, kwargs: Any) -> Any:
        if self.inner:
            return (gems if self.inner == "gems" else torchs)(*args, **kwargs)
        call = _describe_call(args, kwargs)
        form = f"{name} {call}"
        try:
            if form not in self.is_right:
                why = self._fault(name, gems, torchs, (args, kwargs))
                self.is_right[form] = not why
                if why:
                    self.faults.append({"operator": name, "call": call, "why": why})
            self.inner = "gems" if self.is_right[form] else "torch"
            return (gems if self.is_right[form] else torchs)(*args, **kwargs)
        finally:
            self.inner = None

    def _fault(self, name: str, gems: Kernel, torchs: Kernel, arguments: Any) -> str:
        try:
            expected = self._try("torch", name, torchs, arguments)
        except NotImplementedError:
            return ""
        try:
            got = self._try("gems", name, gems, arguments)
        except Exception as error:
            return describe(error)
        self.inner = "torch"
        floats = [each for each in _tensors(arguments) if each.is_floating_point()]
        tolerance = TOLERANCE[min((each.element_size() for each in floats), default=4)]
        for label, right in expected.items():
            if why := _difference(got.get(label), right, tolerance):
                return f"{label}: {why}"
        return ""

    def _try(self, side: str, name: str, kernel: Kernel, arguments: Any) -> dict[str, Any]:
        """All that a call on copies leaves behind, by label."""
        self.inner = "torch"
        args, kwargs = _copies(arguments)
        given = _tensors((args, kwargs))
        self.inner = side
        results = tree_leaves(kernel(*args, **kwargs))
        defined = [count for word, count in DEFINED.items() if word in name]
        if defined and "backward" not in name:
            results = results[: defined[0]]
        found = {f"result {place}": each for place, each in enumerate(results)}
        found |= {f"argument {place}": each for place, each in enumerate(given)}
        # An operator that torch makes of others runs above autograd, and brings its own gradient.
        leaves = [each for each in given if each.requires_grad and each.is_leaf]
        outputs = [each for each in _tensors(results) if each.requires_grad]
        if torch.is_grad_enabled() and leaves and outputs and not _is_below_autograd():
            self.inner = "torch"
            weights = [_noise_like(each) for each in outputs]
            self.inner = side
            gradients = torch.autograd.grad(outputs, leaves, weights, allow_unused=True)
            found |= {f"gradient {place}": each for place, each in enumerate(gradients)}
        return found


def _is_below_autograd() -> bool:
    return bool(torch._C._dispatch_tls_is_dispatch_key_excluded(torch._C.DispatchKey.AutogradCPU))


def _tensors(tree: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def _noise_like(tensor: Any) -> Any:
    noise = torch.randn(tensor.shape, generator=torch.Generator().manual_seed(0))
    return noise.to(tensor.dtype).to(tensor.device)


def _copies(arguments: Any) -> Any:
    """With the same strides and offsets, and sharing memory where the originals do."""
    storages = {}

    def copy(tensor: Any) -> Any:
        storage = tensor.untyped_storage()
        if storage.data_ptr() not in storages:
            storages[storage.data_ptr()] = storage.clone()
        place = tensor.storage_offset(), tensor.shape, tensor.stride()
        new = tensor.detach().new_empty(0).set_(storages[storage.data_ptr()], *place)
        return new.requires_grad_(tensor.requires_grad)

    return tree_map_only(torch.Tensor, copy, arguments)


def _difference(got: Any, expected: Any, tolerance: float) -> str:
    if not isinstance(expected, torch.Tensor):
        # A backward kernel may compute a gradient that nobody asked for.
        return "" if expected is None or got == expected else f"{got}, not {expected}"
    if not isinstance(got, torch.Tensor):
        return f"{got}, not a tensor" if expected.numel() else ""
    if (got.dtype, got.shape) != (expected.dtype, expected.shape):
        return f"{_describe_tensor(got)}, not {_describe_tensor(expected)}"
    got, expected = got.detach().cpu(), expected.detach().cpu()
    if not expected.is_floating_point():
        return "" if torch.equal(got, expected) else "other values"
    got, expected, finite = got.double(), expected.double(), expected.isfinite()
    if not got[~finite].allclose(expected[~finite], equal_nan=True):
        return "finite where torch's is not"
    distance, size = float((got - expected)[finite].norm()), float(expected[finite].norm())
    return "" if distance <= tolerance * size else f"off by {distance:.3g} in a norm of {size:.3g}"


def _describe_tensor(tensor: Any) -> str:
    text = f"{str(tensor.dtype).removeprefix('torch.')}{list(tensor.shape)}"
    if not tensor.is_contiguous():
        text += f" by {list(tensor.stride())}"
    if tensor.data_ptr() % 16:
        text += " unaligned"
    return f"{text} with grad" if tensor.requires_grad and torch.is_grad_enabled() else text


def _describe_call(args: Any, kwargs: Any) -> str:
    args, kwargs = tree_map_only(torch.Tensor, _describe_tensor, (args, kwargs))
    words = [*map(str, args), *(f"{name}={value}" for name, value in kwargs.items())]
    return ", ".join(words).replace("'", "")
