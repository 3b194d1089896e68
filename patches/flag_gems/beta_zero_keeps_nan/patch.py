"""`baddbmm(torch.empty(...), a, b, beta=0)` gives NaN wherever the unused memory held one.

With `beta=0` torch ignores the first operand. `addmm`, `addmv`, `addr` and `baddbmm` multiply it
by zero, which keeps NaN and makes it of an infinity.

The patch has the same kernels leave it unread when `beta` is zero.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import operators

patch = Patch(kind="wrong-result", affects=">=4.2.0")

for file, mask in {"addmm": "c_mask", "addmv": "n_mask", "addr": "mask_2d"}.items():
    patch.edit(
        f"flag_gems.ops.{file}",
        f"_ptrs, mask={mask}, other=",
        f"_ptrs, mask={mask} & (beta != 0), other=",
        f"{file}_kernel",
    )
patch.edit(
    "flag_gems.ops.baddbmm",
    "bias_ptrs, mask=mask_c)",
    "bias_ptrs, mask=mask_c & (beta != 0), other=0.0)",
    "baddbmm_kernel",
)


def ignores_what_is_not_finite(first: Any, a: Any, b: Any, beta: Any) -> bool:
    return beta == 0 and not first.isfinite().all()


operators.watch(
    patch,
    dict.fromkeys(
        [
            *("addmm.addmm", "addmm.addmm_out", "addmv.addmv", "addmv.addmv_out"),
            *("addr.addr", "baddbmm.baddbmm"),
        ],
        ignores_what_is_not_finite,
    ),
)
