"""If a parameter holds a gradient at a resume, the optimizer's state is silently not loaded.

`get_optimizer_state_dict` creates no state while it finds a gradient, as after a warm-up or a
memory probe. The template then has no entries for the moments, and `dcp.load` fills none.

The patch sets the gradients aside while the state is created, and puts them back.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import optimizer_state

patch = Patch(
    kind="wrong-result",
    affects=">=2.5",
    upstream="https://github.com/pytorch/pytorch/issues/140898",
)


def lacks_state_for_its_gradients(optim: Any) -> bool:
    import torch

    if optim.state or all(p.grad is None for p in optimizer_state.parameters(optim)):
        return False
    is_sgd = isinstance(optim, torch.optim.SGD)
    return not is_sgd or any(group["momentum"] for group in optim.param_groups)


@patch.probe
def gives_up_at_a_gradient(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "_init_optim_state",
        faulty="if param.grad is not None: return",
        fixed="if param.grad is not None: raise",
    )


@patch.after("torch.distributed.checkpoint.state_dict")
def set_gradients_aside(module: ModuleType) -> None:
    @patch.wrap(module, "_init_optim_state", when=lacks_state_for_its_gradients)
    def _init_optim_state(original: Any, /, optim: Any) -> None:
        gradients = [(p, p.grad) for p in optimizer_state.parameters(optim)]
        for parameter, _ in gradients:
            parameter.grad = None
        try:
            original(optim)
        finally:
            for parameter, gradient in gradients:
                parameter.grad = gradient
        optimizer_state.rewind(optim)
