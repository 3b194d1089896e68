"""With gradient accumulation, `Trainer` silently stops before its last epoch is over.

It plans without the update from each epoch's shorter last group, but makes that update. So the
planned steps run out early, and a resumed run takes up a later epoch at a wrong place.

The patch counts that update.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48,<4.52")

patch.edit(
    "transformers.trainer",
    "len_dataloader // args.gradient_accumulation_steps",
    "math.ceil(len_dataloader / args.gradient_accumulation_steps)",
    fixed="len_dataloader % args.gradient_accumulation_steps",
    when=lambda len_dataloader, args: (
        len_dataloader > args.gradient_accumulation_steps
        and len_dataloader % args.gradient_accumulation_steps != 0
    ),
)
