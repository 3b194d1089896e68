"""`Optimizer.load_state_dict` rounds float32 state to the type of half-precision parameters.

It casts all state but the step to the type of its parameter. An optimizer that keeps float32
moments or master weights for bfloat16 parameters resumes with 8 bits of them.

The patch keeps state that the cast would round, integers included, unless the optimizer holds that
entry in another type already. The moments of torch's own optimizers still follow their parameter,
so a float32 run loads into a bfloat16 model as before.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import optimizer_state

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/43706",
)

# What torch's optimizers keep in float32 for any parameter, and what they keep in its type.
SCALARS = {"mu_product", "eta", "mu"}
MOMENTS = optimizer_state.START_AT_ZERO | {"sum", "step_size", "row_var", "col_var", "variance"}


def would_round(param: Any, value: Any) -> bool:
    if not param.is_floating_point():
        return False
    return not value.is_floating_point() or value.element_size() > param.element_size()


def is_lbfgs(optimizer: Any) -> bool:
    import torch

    return isinstance(optimizer, torch.optim.LBFGS)


def is_rounded(self: Any, state_dict: Any, param: Any, value: Any, param_id: Any, key: Any) -> bool:
    if key == "step" or not would_round(param, value):
        return False
    is_built_in = optimizer_state.is_built_in(self)
    if is_built_in and key in SCALARS:
        return bool(value.element_size() == 4)
    if optimizer_state.has_a_built_in_step(self) and (key in MOMENTS or is_lbfgs(self)):
        return False
    held = self.state.get(param, {}).get(key)
    if hasattr(held, "dtype"):
        return bool(held.dtype == value.dtype)
    if is_built_in and key in MOMENTS:
        # A subclass that adds no tensor, such as master weights, uses torch's own arithmetic.
        saved = state_dict["state"][param_id]
        added = saved.keys() - MOMENTS - SCALARS
        return any(getattr(saved[name], "shape", None) == param.shape for name in added)
    return True


def keeping_precision(optimizer: Any, state_dict: Any, cast: Any) -> Any:
    def process(param: Any, value: Any, param_id: Any, groups: Any, key: Any = None) -> Any:
        if is_rounded(optimizer, state_dict, param, value, param_id, key):
            return value.to(device=param.device)
        return cast(param, value, param_id, groups, key)

    return process


CAST = "Optimizer._process_value_according_to_param_policy"

patch.edit(
    "torch.optim.optimizer",
    f"{CAST}(",
    f"_keeping_precision(self, state_dict, {CAST})(",
    within="Optimizer.load_state_dict",
    names={"_keeping_precision": keeping_precision},
    when=is_rounded,
)
