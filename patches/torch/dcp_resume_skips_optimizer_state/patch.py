"""If a parameter holds a gradient at a resume, the optimizer's state is silently not loaded.

`get_optimizer_state_dict` creates no state while it finds a gradient, as after a warm-up or a
memory probe. The template then has no entries for the moments, and `dcp.load` fills none.

The patch sets the gradients and the step hooks aside while the state is created. An optimizer with
a step of its own is put back exactly as it was once the template has been read. One that cannot
step without a closure, such as LBFGS, has no template, as before.
"""

from __future__ import annotations

import contextlib
from collections import OrderedDict
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import optimizer_state

patch = Patch(
    kind="wrong-result",
    affects=">=2.5",
    upstream="https://github.com/pytorch/pytorch/issues/140898",
)

HOOKS = ("_optimizer_step_pre_hooks", "_optimizer_step_post_hooks")


def lacks_state_for_its_gradients(optim: Any) -> bool:
    import torch

    if optim.state or all(p.grad is None for p in optimizer_state.parameters(optim)):
        return False
    is_sgd = isinstance(optim, torch.optim.SGD)
    return not is_sgd or any(group["momentum"] for group in optim.param_groups)


def snapshot(optimizer: Any) -> Any:
    """A function that puts an optimizer without state back as it is now."""
    tables = [(table, dict(table)) for table in (vars(optimizer), *optimizer.param_groups)]
    counters = [
        (value, value.clone())
        for _, table in tables
        for value in table.values()
        if hasattr(value, "clone") and optimizer_state.count_in(value) is not None
    ]

    def restore() -> None:
        optimizer.state.clear()
        for table, entries in tables:
            table.clear()
            table.update(entries)
        for counter, value in counters:
            counter.detach().copy_(value)

    return restore


@contextlib.contextmanager
def set_aside(optimizer: Any) -> Iterator[None]:
    """Keep from a trial step all that it could use or change besides the optimizer's state."""
    parameters = optimizer_state.parameters(optimizer)
    gradients = [each.grad for each in parameters]
    rates = [(group, group["lr"]) for group in optimizer.param_groups if "lr" in group]
    hooks = {name: vars(optimizer)[name] for name in HOOKS if name in vars(optimizer)}
    # Another optimizer may move its weights even at a learning rate of zero.
    at_risk = [] if optimizer_state.has_a_built_in_step(optimizer) else parameters
    weights = [getattr(each, "_local_tensor", each).data for each in at_risk]
    copies = [each.to("cpu", copy=True) for each in weights]
    vars(optimizer).update({name: OrderedDict() for name in hooks})
    for each in parameters:
        each.grad = None
    try:
        yield
    finally:
        vars(optimizer).update(hooks)
        for group, rate in rates:
            group["lr"] = rate
        for weight, copy in zip(weights, copies, strict=True):
            weight.copy_(copy)
        for each, gradient in zip(parameters, gradients, strict=True):
            each.grad = gradient


def step_with_sparse_zeros(optimizer: Any) -> None:
    """`SparseAdam` refuses the dense zeros that torch would give it. Zeros move no weight."""
    import torch

    for each in optimizer_state.parameters(optimizer):
        if each.requires_grad:
            each.grad = torch.zeros(each.shape, layout=torch.sparse_coo).to(each)
    optimizer.step()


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
    import torch

    @patch.wrap(module, "_init_optim_state", when=lacks_state_for_its_gradients)
    def _init_optim_state(original: Any, /, optim: Any) -> None:
        is_sparse = isinstance(optim, torch.optim.SparseAdam)
        restore = snapshot(optim)
        try:
            with set_aside(optim), optimizer_state.uncounted(optim):
                (step_with_sparse_zeros if is_sparse else original)(optim)
        except torch.OutOfMemoryError:
            raise
        except Exception:  # torch would not have tried this step, so it must not end the program.
            restore()
        else:
            optimizer_state.rewind(optim)

    def cannot_be_rewound(optimizers: Any) -> list[Any]:
        return [
            each
            for each in filter(lacks_state_for_its_gradients, optimizers)
            if not optimizer_state.has_a_built_in_step(each) or any(map(vars(each).get, HOOKS))
        ]

    @patch.wrap(
        module, "_get_optim_state_dict", when=lambda model, optims, info: cannot_be_rewound(optims)
    )
    def _get_optim_state_dict(original: Any, /, model: Any, optimizers: Any, info: Any) -> Any:
        restores = [snapshot(each) for each in cannot_be_rewound(optimizers)]
        try:
            return original(model, optimizers, info)
        finally:
            for restore in restores:
                restore()
