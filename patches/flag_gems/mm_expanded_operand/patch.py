"""On Hopper, `mm` raises "Last dimension must be contiguous" for an expanded operand.

The TMA kernel needs the rows or the columns of each operand to be runs of memory. `mm` copies an
operand that has neither only if both strides exceed 1, which misses a stride of 0. The backward
pass of `(a @ b).sum()` hands `mm` such an operand.

The patch copies an operand that has a stride of 0 and none of 1, when it is bound for that kernel.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from autopatch import Patch

from .. import hopper_mm, layout, source

if TYPE_CHECKING:
    from torch import Tensor

patch = Patch(
    kind="crash",
    affects=[">=4.2.0,<=5.0.2", "==4.2.1rc0", "==5.0.1rc0"],
    tested="5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/issues/2338",
    trust_version=False,
)


@patch.probe
def operands_are_never_copied(module: ModuleType) -> bool:
    launcher = source.definition(module, "general_mm")
    return "TensorDescriptor(a," in launcher and ".contiguous()" not in launcher


@patch.after_file("_nvidia/hopper/ops/mm.py")
def fix(module: ModuleType) -> None:
    @patch.wrap(module, "general_mm")
    def general_mm(
        original: Callable[..., Tensor],
        a: Tensor,
        b: Tensor,
        c: Tensor,
        M: int,
        N: int,
        K: int,
        *args: Any,
        **kwargs: Any,
    ) -> Tensor:
        if hopper_mm.takes_tma_kernel(module, a, b, N, K):
            a, b = materialized(a), materialized(b)
        return original(a, b, c, M, N, K, *args, **kwargs)


def materialized(operand: Tensor) -> Tensor:
    strides = operand.stride()
    return layout.row_major_copy(operand) if 0 in strides and 1 not in strides else operand
