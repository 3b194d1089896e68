"""FlagGems enabled with a function of ours between torch's dispatcher and each operator."""

from __future__ import annotations

import contextlib
import functools
import sys
import types
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import flag_gems
import torch

Kernel = Callable[..., Any]
# It gets the operator's name, FlagGems' kernel, torch's kernel, and the call's arguments.
Interceptor = Callable[[str, Kernel, Kernel, tuple[Any, ...], dict[str, Any]], Any]


def operator(name: str) -> Any:
    packet, _, variant = name.partition(".")
    return getattr(getattr(torch.ops.aten, packet), variant or "default")


@contextlib.contextmanager
def enabled(interceptor: Interceptor) -> Iterator[None]:
    library = torch.library.Library("aten", "IMPL")

    def register(name: str, kernel: Kernel, key: str) -> None:
        if key != flag_gems.runtime.device.dispatch_key:
            library.impl(name, kernel, key)
        # FlagGems also registers names that torch doesn't have.
        elif torch._C._dispatch_has_kernel(f"aten::{name}"):
            torchs = _torchs_kernel(name, key)
            library.impl(
                name, lambda *args, **kwargs: interceptor(name, kernel, torchs, args, kwargs), key
            )

    try:
        flag_gems.enable(lib=types.SimpleNamespace(impl=register))
        yield
    finally:
        library._destroy()


@functools.cache
def _torchs_kernel(name: str, key: str) -> Kernel:
    if name == "linear_backward":
        return _linear_backward
    if not torch._C._dispatch_has_computed_kernel_for_dispatch_key(f"aten::{name}", key):
        return functools.partial(_lacking, name)
    kernel = torch.library.get_kernel(f"aten::{name}", key)
    keys = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, key))
    declared = operator(name)._schema.arguments

    def call(*args: Any, **kwargs: Any) -> Any:
        # The dispatcher hands a Python kernel the 2 of `x * 2` as a number, where torch's own
        # kernel wants a tensor.
        given = [
            _as_tensor(value, args) if str(parameter.type) == "Tensor" else value
            for parameter, value in zip(declared, args, strict=False)
        ]
        return kernel.call_boxed(keys, *given, **kwargs)

    return call


def _as_tensor(value: Any, args: tuple[Any, ...]) -> Any:
    if not isinstance(value, (bool, int, float)):
        return value
    others = [each for each in args if isinstance(each, torch.Tensor)]
    if not others or (others[0].ndim and others[0].is_floating_point()):
        return torch.tensor(value, dtype=type(value))  # The widest type, which rounds nothing.
    return torch.tensor(value, dtype=torch.result_type(others[0], value))


def _linear_backward(x: Any, gradient: Any, weight: Any, wanted: list[bool]) -> tuple[Any, ...]:
    """torch calls this only where `linear` was replaced, and has no kernel of its own for it."""
    rows = gradient.reshape(-1, len(weight))
    found = gradient @ weight, rows.T @ x.reshape(len(rows), -1), rows.sum(0)
    return tuple(each if asked else None for each, asked in zip(found, wanted, strict=True))


def _lacking(name: str, *args: Any, **kwargs: Any) -> Any:
    raise NotImplementedError(f"torch has no kernel for {name}")


@functools.cache
def computes(name: str) -> bool:
    """Views and bare allocations don't, and counting them would flatter a share."""
    return not (operator(name).is_view or name.startswith(("empty", "_unsafe_view", "sym_")))


class Census:
    """Counts the calls of replaced operators, and those that a patch hands back to torch."""

    def __init__(self) -> None:
        self.calls = 0
        self.depth = 0
        self.by_torch: Counter[str] = Counter()

    def count(self, name: str, kernel: Kernel, _: Kernel, args: Any, kwargs: Any) -> Any:
        self.calls += not self.depth and computes(name)
        self.depth += 1
        try:
            return kernel(*args, **kwargs)
        finally:
            self.depth -= 1

    @contextlib.contextmanager
    def enabled(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            # The patches reach torch through this one function, of a module that has no public
            # name. It is not loaded when they are off.
            for name, module in list(sys.modules.items()):
                if name.endswith(".torch_kernels"):
                    counted = functools.partial(self._hand_over, module.run)
                    stack.enter_context(mock.patch.object(module, "run", counted))
            stack.enter_context(enabled(self.count))
            yield

    def _hand_over(self, run: Kernel, name: str, call: Any) -> Any:
        self.by_torch[name] += 1
        return run(name, call)
