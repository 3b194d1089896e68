"""With a tensor learning rate, the phases of a `SequentialLR` run at the wrong rates.

It makes a group's `lr` the same tensor as its `initial_lr`, which the schedulers keep as their base
rate. Each update in place then changes the base too: after a warm-up, 0.376 in place of 0.5.

The patch copies the value into the group's own tensor.
"""

from __future__ import annotations

from autopatch import Patch

from .. import learning_rates

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.10",
    upstream="https://github.com/pytorch/pytorch/issues/162359",
)

patch.edit(
    "torch.optim.lr_scheduler",
    'group["lr"] = group["initial_lr"]',
    '_set_rate(group, group["initial_lr"])',
    within="SequentialLR.__init__",
    fixed="_update_param_group_val(",
    names={"_set_rate": learning_rates.set_rate},
    when=lambda group: hasattr(group["initial_lr"], "fill_"),
)
