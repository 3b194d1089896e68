"""Calling `get_optimizer_state_dict` before the first step changes the training that follows.

It makes a fresh optimizer create its state by a real step with zero gradients. That step is
counted, so Adam's first update is 26 % too small, and weight decay gets into the moments.

The patch puts the state back to what a first step starts from: all of it for the optimizers of
`torch.optim`, and the step counters for others.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import CannotTell, Patch

from .. import optimizer_state

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/164929",
)


@patch.probe
def keeps_the_trial_step(module: ModuleType) -> bool:
    # A fix would have to follow the step, where only the rates and the gradients are put back.
    text = patch.source("torch.distributed.checkpoint.state_dict", "_init_optim_state")
    after_the_step = text.partition("optim.step(closure=None)")[2]
    if "optim.zero_grad(" in after_the_step and "state" not in after_the_step:
        return True
    raise CannotTell


def count_tainted_steps(module: ModuleType) -> None:
    """For `impact`: a trial step harms only if training follows with no load in between."""
    import weakref

    import torch

    trained_on: weakref.WeakKeyDictionary[Any, bool] = weakref.WeakKeyDictionary()

    def note_trial(optim: Any) -> bool:
        if not optim.state and all(p.grad is None for p in optimizer_state.parameters(optim)):
            trained_on[optim] = False
        return False

    def note_load(self: Any, *args: Any, **kwargs: Any) -> bool:
        trained_on.pop(self, None)
        return False

    def follows_the_trial(self: Any) -> bool:
        if torch.compiler.is_compiling() or self not in trained_on:
            return False
        if not trained_on[self]:  # This is the trial step itself.
            trained_on[self] = True
            return False
        del trained_on[self]
        return any("step" in state for state in self.state.values())

    patch.watch(module, "_init_optim_state", when=note_trial)
    patch.watch(torch.optim.Optimizer, "load_state_dict", when=note_load)
    patch.watch(torch.optim.Optimizer, "_optimizer_step_code", when=follows_the_trial)


@patch.after("torch.distributed.checkpoint.state_dict")
def undo_the_trial_step(module: ModuleType) -> None:
    @patch.wrap(module, "_init_optim_state", when=lambda optim: not optim.state)
    def _init_optim_state(original: Any, /, optim: Any) -> None:
        with optimizer_state.uncounted(optim):
            original(optim)
        if optim.state:
            optimizer_state.rewind(optim)

    count_tainted_steps(module)


@patch.after("torch.optim.sgd")
def start_loaded_momentum_afresh(module: ModuleType) -> None:
    """A checkpoint from before the first step, or of an idle parameter, has unstarted momentum."""

    @patch.wrap(module.SGD, "__setstate__")
    def __setstate__(original: Any, /, self: Any, state: Any) -> None:
        original(self, state)
        if optimizer_state.is_damped(self):
            optimizer_state.drop_unstarted_momentum(self)
