"""On Hopper, `mm` raises "Last dimension must be contiguous" for an expanded operand.

The TMA kernel needs the rows or the columns of each operand to be runs of memory. `mm` copies an
operand that has neither only if both strides exceed 1, which misses a stride of 0. The backward
pass of `(a @ b).sum()` hands `mm` such an operand.

The patch copies an operand that has a stride of 0 and none of 1, when it is bound for that kernel.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import hopper_mm, layout

patch = Patch(
    kind="crash",
    affects=">=4.2.0,<=5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/issues/2338",
    trust_version=False,
)


@patch.probe
def operands_are_never_copied(module: ModuleType) -> bool:
    return patch.finds(module, "general_mm", faulty="TensorDescriptor(a,", fixed=".contiguous()")


def is_expanded(operand: Any) -> bool:
    strides = operand.stride()
    return 0 in strides and 1 not in strides


@patch.after_file(hopper_mm.FILE)
def fix(module: ModuleType) -> None:
    def defeats_tma(a: Any, b: Any, c: Any, M: int, N: int, K: int, *_: Any, **__: Any) -> bool:
        return (is_expanded(a) or is_expanded(b)) and hopper_mm.takes_tma_kernel(module, a, b, N, K)

    @patch.wrap(module, "general_mm", when=defeats_tma, bound=True)
    def general_mm(original: Any, a: Any, b: Any, *rest: Any, **options: Any) -> Any:
        a, b = (layout.row_major_copy(each) if is_expanded(each) else each for each in (a, b))
        return original(a, b, *rest, **options)
