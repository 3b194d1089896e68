"""When `GradScaler` skips the first step of fused SGD, the momentum is uninitialised memory.

`SGD(fused=True)` allocates its momentum with `empty_like` and leaves the filling to the kernel,
which does nothing after an overflow. The first steps of float16 training usually overflow, and the
next step takes whatever the memory held as its momentum, often NaN.

The patch allocates zeros, which need no wait for the GPU. The first real step is then that of a
fresh optimizer, except that a `dampening` other than 0 applies to it too.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import values

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/LibreYOLO/libreyolo/pull/771",
)


def is_skipped(found_inf: Any) -> bool:
    return found_inf is not None and values.can_read(found_inf) and bool(found_inf)


patch.edit(
    "torch.optim.sgd",
    "torch.empty_like(g)",
    "torch.zeros_like(g)",
    within="_fused_sgd",
    when=is_skipped,
)
