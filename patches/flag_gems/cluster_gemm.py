"""The shapes that the cluster GEMM cannot run, in plain integers."""

from __future__ import annotations

from types import ModuleType

INT32_MAX = 2**31 - 1
FILES = "flag_gems/ops/mm.py", "_nvidia/hopper/ops/mm.py"


def refuse(*args: object, **kwargs: object) -> bool:
    """In the place of `cluster_remote_mm_scenario`, it sends `mm` on to its next kernel."""
    return False


def has_unmasked_spare_tile(module: ModuleType, M: int, N: int, K: int) -> bool:
    """Whether the last cluster of each row has a block beyond N, and no mask to stop it."""
    tile_m: int = getattr(module, "TLE_REMOTE_BM", 64)
    tile_n: int = getattr(module, "TLE_REMOTE_BN", 256)
    tile_k: int = getattr(module, "TLE_REMOTE_BK", 64)
    cluster: int = getattr(module, "TLE_CLUSTER_SIZE", 2)
    unmasked = M % tile_m == N % tile_n == K % tile_k == 0
    return unmasked and N // tile_n % cluster != 0


def overflows_int32(M: int, N: int, K: int, out_strides: tuple[int, int]) -> bool:
    """Whether the last element of a matrix is beyond an int32 offset. The inputs are contiguous."""
    last_of_out = (M - 1) * out_strides[0] + (N - 1) * out_strides[1]
    return max(M * K - 1, K * N - 1, last_of_out) > INT32_MAX
