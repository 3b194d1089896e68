"""The Hopper `mm`: which kernel it will launch for a product, and a way to call it."""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from . import layout

if TYPE_CHECKING:
    from torch import Tensor

FILE = "_nvidia/hopper/ops/mm.py"


def takes_tma_kernel(module: ModuleType, a: Tensor, b: Tensor, N: int, K: int) -> bool:
    """Whether the operands will be described to the TMA unit from the host."""
    if hasattr(module, "is_tma_compatible"):
        return bool(module.is_tma_compatible(a, b, N, K))
    # 4.2.0 has the condition inside general_mm, where it can't be asked.
    halves = module.torch.float16, module.torch.bfloat16
    suitable = a.dtype in halves and b.dtype in halves and N % 8 == K % 8 == 0
    return suitable and bool(module.triton.__version__ >= "3.5")


def whole_tile_test(module: ModuleType) -> Callable[[int, int, int], bool]:
    """A test of M, N and K: might the other kernel, `mm_kernel_general`, see only whole tiles?

    It then describes its operands to the TMA unit itself. The tuner may pick any of its tiles.
    """
    options = [config.kwargs for config in module.mm_kernel_general.fn.configs]
    tiles = {(each["BLOCK_M"], each["BLOCK_N"], each["BLOCK_K"]) for each in options}
    return lambda M, N, K: any(M % m == N % n == K % k == 0 for m, n, k in tiles)


def product(
    launcher: Any, a: Tensor, b: Tensor, c: Tensor, fits: bool, *rest: Any, **kw: Any
) -> Any:
    """Compute into `c` if it `fits` the kernel, and else by way of new memory."""
    if fits:
        return launcher(a, b, c, *rest, **kw)
    return layout.store(c, launcher(a, b, c.new_empty(c.shape), *rest, **kw))
