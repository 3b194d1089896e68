"""The backward pass of attention with dropout raises, or drops other weights in silence.

A fused attention kernel saves a seed, and its backward pass draws the mask again. FlagGems' flash
attention draws in another order than torch's backward pass, which follows it and refuses its seed.
Git trees such as v5.3.4 also replace the backward passes, by a kernel with a third order, and their
cuDNN attention raises for dropout. BERT, GPT-2 and T5 train with this dropout by default.

No two of FlagGems' kernels agree on a mask, so the patch gives both passes of attention with
dropout to torch. A seed then drops other weights than before. Attention without dropout is as it
was, and so are direct calls with a `softcap`, which torch lacks.

Found by reading the code.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import operators
from ..torch_kernels import by_torch

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def the_mask_is_drawn_row_by_row(module: ModuleType) -> bool:
    faulty = "subsequence = row.to(tl.uint64) * n_cols"
    return patch.finds("flag_gems.ops.flash_kernel", "apply_dropout", faulty=faulty)


def row(place: int, operator: str) -> tuple[operators.Test, operators.Remedy]:
    """For a function that has `dropout_p` in this place."""

    def drops(*args: Any, dropout_p: float = 0, softcap: float = 0, **options: Any) -> bool:
        return bool((args[place] if len(args) > place else dropout_p) > 0 and not softcap)

    return drops, by_torch(operator)


operators.fix(patch, {"attention.flash_attention_forward": row(7, "_flash_attention_forward")})

BACKWARD, PUBLIC = "flash_attention_backward", "scaled_dot_product"
operators.fix(
    patch,
    {
        "cudnn_attention_forward.cudnn_attention_forward": row(9, "_cudnn_attention_forward"),
        f"{BACKWARD}.flash_attention_backward": row(10, "_flash_attention_backward"),
        f"{BACKWARD}.efficient_attention_backward": row(11, "_efficient_attention_backward"),
        **{
            f"{BACKWARD}.{PUBLIC}_{kind}_attention_backward": row(
                place, f"_{PUBLIC}_{kind}_attention_backward"
            )
            for kind, place in {"flash": 10, "efficient": 9, "cudnn": 13}.items()
        },
    },
    since="5.3.4",
)
