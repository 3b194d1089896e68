"""On Hopper, float16 `mm` with one output column gives NaN or inf where the result is small.

The matrix-vector kernel multiplies and sums each block of 256 terms in the operands' dtype, and
only then adds it to its float32 accumulator. A term or a partial sum above 65504 is infinite.

The patch has the same kernel widen a float16 matrix to float32 as it multiplies. Float16 results
that were finite also move towards torch's, by the rounding that their terms had: about 2**-11 of
the largest partial sum. Other dtypes keep their bits.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtypes, hopper_mm

patch = Patch(
    kind="wrong-result",
    affects=">=4.2.1,<=5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/pull/2701",
)

LARGEST_FLOAT16 = 65504

patch.edit(
    "flag_gems.runtime.backend._nvidia.hopper.ops.mm",
    "tl.sum(a * ",
    "tl.sum((a.to(tl.float32) if a.dtype.is_fp16() else a) * ",
    "gemv_kernel",
    fixed="b.to(tl.float32)",
)


def overflows(a: Any, b: Any, *_: Any, **__: Any) -> bool:
    if not (dtypes.name(a.dtype) == dtypes.name(b.dtype) == "float16" and a.numel()):
        return False
    # With numpy, so that no operator of FlagGems is counted for this question.
    terms = a.detach().cpu().numpy().astype("float32") * b.detach().cpu().numpy().T
    return bool(max(abs(terms).max(), abs(terms.cumsum(1)).max()) > LARGEST_FLOAT16)


@patch.after_file(hopper_mm.FILE)
def watch(module: ModuleType) -> None:
    patch.watch(module, "gemv_mm", when=overflows)
