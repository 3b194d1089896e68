"""`Trainer` silently divides every gradient by `gradient_accumulation_steps` twice.

It scales the loss itself, and also tells accelerate the number of steps, whose `backward` then
divides again. The logged loss is right, but the gradients are too small, so clipping sets in late.

The patch tells accelerate of one step, as the releases before and after do.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=5.2,<5.5.4")

patch.edit(
    "transformers.trainer",
    '["num_steps"] = self.args.gradient_accumulation_steps',
    '["num_steps"] = 1',
    fixed='["num_steps"] = 1',
    when=lambda self: self.args.gradient_accumulation_steps > 1,
)
