"""Undoing the step with which a distributed checkpoint makes an optimizer create its state."""

from __future__ import annotations

from typing import Any

# The state of torch.optim's optimizers that starts at zero. Weight decay reaches it even in a step
# whose gradients and learning rate are zero.
START_AT_ZERO = {
    *("step", "exp_avg", "exp_avg_sq", "max_exp_avg_sq", "exp_inf", "momentum_buffer"),
    *("square_avg", "acc_delta", "grad_avg", "ax", "prev"),
}


def parameters(optimizer: Any) -> list[Any]:
    return [parameter for group in optimizer.param_groups for parameter in group["params"]]


def rewind(optimizer: Any) -> None:
    """Give state that has seen only that step the values that a real first step starts from."""
    import torch

    is_built_in = any(
        kind.__module__.startswith("torch.optim.") and kind is not torch.optim.Optimizer
        for kind in type(optimizer).__mro__
    )
    for group in optimizer.param_groups:
        start: dict[str, Any] = {"step": 0}
        if is_built_in:
            start |= dict.fromkeys(START_AT_ZERO, 0)
            start |= {"mu": 1, "mu_product": 1, "eta": group["lr"], "step_size": group["lr"]}
        for parameter in group["params"]:
            state = optimizer.state.get(parameter, {})
            for key in [key for key in start if key in state]:
                if isinstance(state[key], torch.Tensor):
                    state[key].detach().fill_(float(start[key]))
                elif state[key] is not None:
                    state[key] = type(state[key])(start[key])
