"""`Optimizer.load_state_dict` rounds float32 state to the type of half-precision parameters.

It casts all state but the step to the type of its parameter. An optimizer that keeps float32
moments or master weights for bfloat16 parameters resumes with 8 bits of them.

The patch keeps float32 state as it is for bfloat16 and float16 parameters. It is opt-in, because
loading a float32 run into a half-precision model relies on the cast.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/43706",
    opt_in=True,
)


def is_rounded(
    param: Any, value: Any, param_id: Any = None, param_groups: Any = None, key: Any = None
) -> bool:
    import torch

    halves = (torch.bfloat16, torch.float16)
    return key != "step" and param.dtype in halves and value.dtype is torch.float32


@patch.probe
def casts_to_the_parameter(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "Optimizer._process_value_according_to_param_policy",
        faulty="value.to(dtype=param.dtype",
    )


@patch.after("torch.optim.optimizer")
def keep_float32(module: ModuleType) -> None:
    @patch.wrap(module.Optimizer, "_process_value_according_to_param_policy", when=is_rounded)
    def process_value(original: Any, /, param: Any, value: Any, *args: Any, **kwargs: Any) -> Any:
        return value.to(device=param.device)
