"""`logaddexp(-inf, -inf)` is NaN, so masked log-probabilities poison their sum.

The kernel subtracts its operands. The patch takes the difference of equal operands as zero, which
changes nothing for finite ones.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from autopatch import Patch

from .. import operators

patch = Patch(kind="wrong-result", affects=">=5.0.0")

patch.edit(
    "flag_gems.ops.logaddexp",
    "delta = x_f32 - y_f32",
    "delta = tl.where(x_f32 == y_f32, 0.0, x_f32 - y_f32)",
    "logaddexp_func",
).otherwise(
    "flag_gems.ops.logaddexp",
    "delta = xf32 - yf32",
    "delta = tl.where(xf32 == yf32, 0.0, xf32 - yf32)",
    "logaddexp_kernel",
)

operators.watch(
    patch,
    dict.fromkeys(
        ["logaddexp.logaddexp", "logaddexp.logaddexp_out"],
        lambda x, y: ((x == y) & x.isinf()).any(),
    ),
)
