"""When `GradScaler` skips the first step of fused SGD, the momentum is uninitialised memory.

`SGD(fused=True)` allocates its momentum with `empty_like` and leaves the filling to the kernel,
which does nothing after an overflow. The first steps of float16 training usually overflow, and the
next step takes whatever the memory held as its momentum, often NaN.

The patch allocates zeros, which need no wait for the GPU. The first real step is then that of a
fresh optimizer. With `dampening`, zeros would be damped, so until a step succeeds it waits for the
GPU and allocates nothing.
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


def skips_the_first_step(momenta: list[Any], found_inf: Any) -> bool:
    return bool(momenta) and all(each is None for each in momenta) and is_skipped(found_inf)


patch.edit(
    "torch.optim.sgd",
    "torch.empty_like(g)",
    "torch.zeros_like(g)",
    within="_fused_sgd",
    when=is_skipped,
)
patch.edit(
    "torch.optim.sgd",
    "if not params:",
    "if not params or (dampening and _skips_the_first_step(momentum_buffer_list, found_inf)):",
    within="_fused_sgd",
    names={"_skips_the_first_step": skips_the_first_step},
    when=lambda dampening, momentum_buffer_list, found_inf: (
        dampening and skips_the_first_step(momentum_buffer_list, found_inf)
    ),
)
