"""Float16 `mm` under FlagTree accesses illegal memory when N is an odd number of 256-wide tiles.

The cluster GEMM hands out tiles in pairs, so the last pair of each row then has a tile beyond N.
When M, N and K are all whole tiles (multiples of 64, 256 and 64) the kernel is launched without
masks, and that block reads and writes out of bounds. N = 128256, Llama 3's vocabulary, is one.

The patch makes `cluster_remote_mm_scenario` refuse exactly those shapes, in the generic and the
Hopper `mm.py`, so that `mm` goes on to its ordinary kernel. Every other shape keeps the cluster
kernel. The tile and cluster sizes are read from the module.

No published release has this kernel. Git trees from 0b627465c to just before 2f8508931 have the
bug, v5.3.0 among them; a tree with upstream's fix is left alone. The kernel compiles only with
FlagTree: the launch that it would be given was checked, and the kernel itself was not run.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import cluster_gemm

patch = Patch(
    kind="crash",
    affects=[],
    upstream="https://github.com/flagos-ai/FlagGems/pull/4797",
    trust_version=False,
)


@patch.probe
def mask_ignores_the_cluster_size(module: ModuleType) -> bool:
    if "cluster" not in patch.source(module):
        return False
    return patch.finds(
        module, "_run_cluster_remote", faulty="USE_MASK=", fixed="% TLE_CLUSTER_SIZE"
    )


def fix(module: ModuleType) -> None:
    def has_spare_tile(a: Any, b: Any, c: Any, M: int, N: int, K: int) -> bool:
        return cluster_gemm.has_unmasked_spare_tile(module, M, N, K)

    patch.wrap(module, "cluster_remote_mm_scenario", when=has_spare_tile)(cluster_gemm.refuse)


for path in cluster_gemm.FILES:
    patch.after_file(path)(fix)
