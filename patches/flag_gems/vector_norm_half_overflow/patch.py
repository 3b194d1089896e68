"""The float16 `vector_norm` of a whole tensor is inf where the norm is a few hundred.

The first of its two kernels stores each block's sum of squares as float16, which ends at 65504.
Small squares are rounded to zero there. `clip_grad_norm_(foreach=False)` takes this norm.

The patch keeps those sums in float32. Float16 norms that were finite can move in their last bit,
towards torch's. Other dtypes, and norms along some of the dimensions, keep their bits.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from autopatch import Patch

from .. import dtypes

patch = Patch(kind="wrong-result", affects=">=4.2.0")

# Git trees have a second copy of the function.
for name in "vector_norm", "norm":
    patch.edit(
        f"flag_gems.ops.{name}",
        "[MID_SIZE], dtype=dtype",
        "[MID_SIZE], dtype=torch.float32 if dtype is torch.float16 else dtype",
        name,
        optional=name == "norm",
        when=lambda dtype: dtypes.name(dtype) == "float16",
    )
