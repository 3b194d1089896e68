"""`scatter_add_` leaves its tensor as it was, when the index is as large as the tensor.

The path for such an index adds into a permuted copy, or into a float32 copy of 16-bit floats, and
returns that. Along the last dimension it also ignores strides. The gradient of `cummax` is zero.

The patch hands that path contiguous operands, and copies its result into the caller's tensor.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import layout, operators
from ..call import Call
from ..dtypes import is_half

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def the_copy_is_returned(module: ModuleType) -> bool:
    file = "scatter_add_" if "flag_gems.ops.scatter_add_" in sys.modules else "scatter_add"
    return patch.finds(f"flag_gems.ops.{file}", "scatter_add_1", faulty="return x.permute(order)")


def misses_the_tensor(x: Any, dim: int, index: Any, source: Any) -> bool:
    if dim != x.ndim - 1:
        return not is_half(x) and not x.movedim(dim, -1).is_contiguous()
    return is_half(x) or not all(each.is_contiguous() for each in (x, index, source))


def add_and_store(call: Call) -> Any:
    return layout.store(call[0], call.run({n: call[n].contiguous() for n in (0, 2, 3)}))


ROW = misses_the_tensor, add_and_store
operators.fix(patch, {"scatter_add_.scatter_add_1": ROW})
operators.fix(patch, {"scatter_add.scatter_add_1": ROW}, since="5.3.4")
