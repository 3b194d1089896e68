"""`CosineAnnealingWarmRestarts` resumed with `last_epoch` follows another schedule.

It takes `last_epoch` as the place in the first cycle, so a run that is resumed after its second
restart has too short a cycle from then on: 0.5 in place of 0.25 at epoch 20, with `T_0=4` and
`T_mult=2`. It was found by resuming a schedule at each epoch.

The patch starts from the cycle that `last_epoch` lies in. `load_state_dict` is not affected.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
)


def place_in_cycle(epoch: Any, length: int, growth: int) -> tuple[Any, int]:
    """How far into its cycle an epoch is, and that cycle's length."""
    if growth == 1 and epoch >= length:
        return epoch % length, length
    while epoch >= length:
        epoch, length = epoch - length, length * growth
    return epoch, length


patch.edit(
    "torch.optim.lr_scheduler",
    "self.T_cur = last_epoch",
    "self.T_cur, self.T_i = _place_in_cycle(last_epoch, T_0, T_mult)",
    within="CosineAnnealingWarmRestarts.__init__",
    names={"_place_in_cycle": place_in_cycle},
    when=lambda last_epoch, T_0, T_mult: T_mult > 1 and last_epoch + 1 >= T_0 * (1 + T_mult),
)
