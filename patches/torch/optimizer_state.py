"""Undoing the step with which a distributed checkpoint makes an optimizer create its state."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

# The state of torch.optim's optimizers that starts at zero. Weight decay reaches it even in a step
# whose gradients and learning rate are zero.
START_AT_ZERO = {
    *("step", "exp_avg", "exp_avg_sq", "max_exp_avg_sq", "exp_inf", "momentum_buffer"),
    *("square_avg", "acc_delta", "grad_avg", "ax", "prev"),
}
# A momentum of negative zeros has seen no step. It adds like zero, and survives any checkpoint.
UNSTARTED = -0.0


def parameters(optimizer: Any) -> list[Any]:
    return [parameter for group in optimizer.param_groups for parameter in group["params"]]


def is_built_in(optimizer: Any) -> bool:
    """Whether its class is, or derives from, one of the optimizers of `torch.optim`."""
    return any(
        kind.__module__.startswith("torch.optim") and kind.__name__ != "Optimizer"
        for kind in type(optimizer).__mro__
    )


def has_a_built_in_step(optimizer: Any) -> bool:
    owner = next(kind for kind in type(optimizer).__mro__ if "step" in vars(kind))
    return owner.__module__.startswith("torch.optim")


def rewind(optimizer: Any) -> None:
    """Give state that has seen only that step the values that a real first step starts from."""
    import torch

    for group in optimizer.param_groups:
        start: dict[str, Any] = {"step": 0}
        if is_built_in(optimizer):
            start |= dict.fromkeys(START_AT_ZERO, 0) | {"momentum_buffer": UNSTARTED}
            start |= {"mu": 1, "mu_product": 1, "eta": group["lr"], "step_size": group["lr"]}
        for parameter in group["params"]:
            state = optimizer.state.get(parameter, {})
            for key in [key for key in start if key in state]:
                if isinstance(state[key], torch.Tensor):
                    value = state[key].detach()
                    # Rprop treats the two parts of a complex number as separate parameters.
                    is_paired = value.is_complex() and key == "step_size"
                    (torch.view_as_real(value) if is_paired else value).fill_(float(start[key]))
                elif state[key] is not None:
                    state[key] = type(state[key])(start[key])
    if is_damped(optimizer):
        optimizer.register_step_pre_hook(drop_unstarted_momentum_once())


@contextlib.contextmanager
def uncounted(optimizer: Any) -> Iterator[None]:
    """Take back the step from counters in the optimizer's groups and attributes."""
    tables = [vars(optimizer), *optimizer.param_groups]
    before = [{key: count_in(value) for key, value in table.items()} for table in tables]
    yield
    for table, counts in zip(tables, before, strict=True):
        for key, value in list(table.items()):
            was = counts.get(key, 0 if key == "step" else None)
            if was is not None and count_in(value) == was + 1:
                table[key] = value - 1


def count_in(value: Any) -> float | None:
    is_tensor = getattr(value, "shape", None) in ((), (1,)) and hasattr(value, "is_meta")
    if type(value) in (int, float) or (is_tensor and not value.is_meta and not value.is_complex()):
        return float(value)
    return None


def is_damped(optimizer: Any) -> bool:
    import torch

    is_sgd = isinstance(optimizer, torch.optim.SGD)
    return is_sgd and any(group.get("dampening") for group in optimizer.param_groups)


def is_unstarted(momentum: Any) -> bool:
    local = getattr(momentum, "_local_tensor", momentum)
    if local is None or local.is_meta or local.is_sparse:
        return False
    return bool(((local == 0) & local.real.signbit()).all())


def drop_unstarted_momentum(optimizer: Any) -> None:
    """SGD takes its first step without dampening only where it finds no momentum at all."""
    for group in optimizer.param_groups:
        states = [optimizer.state[each] for each in group["params"] if each in optimizer.state]
        unstarted = [state for state in states if is_unstarted(state.get("momentum_buffer"))]
        # The fused kernel needs a momentum for all parameters, or for none.
        if group.get("dampening") and (len(unstarted) == len(states) or not group.get("fused")):
            for state in unstarted:
                del state["momentum_buffer"]
    for parameter in [each for each, state in optimizer.state.items() if not state]:
        del optimizer.state[parameter]


def drop_unstarted_momentum_once() -> Any:
    """A step hook. Until then the tensors stay, since a checkpoint may be loaded into them."""
    waiting = [True]

    def hook(optimizer: Any, args: Any, kwargs: Any) -> None:
        if waiting:
            waiting.clear()
            drop_unstarted_momentum(optimizer)

    return hook
