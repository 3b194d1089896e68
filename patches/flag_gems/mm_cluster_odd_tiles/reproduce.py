"""The float16 cluster GEMM runs out of bounds when N is an odd number of 256-wide tiles.

Tiles are handed out in pairs, so the last pair has one beyond N, and when M, N and K are all
whole tiles the kernel is launched without masks (N = 128256, Llama 3's vocabulary, is one).

Wrong: such a shape is admitted and launched unmasked: an illegal memory access on the GPU.
Right: it is refused or masked, while the safe shapes still take the cluster kernel.

The kernel compiles only with FlagTree, so this records the launch instead of running it.
"""

from unittest import mock

import reproduce_support as support

from autopatch.reproducer import run

SHAPES = {
    (64, 128256, 4096): ("refused", "masked"),
    (128, 256, 64): ("refused", "masked"),
    (256, 768, 512): ("refused", "masked"),
    (128, 512, 64): ("unmasked",),  # an even number of tiles
    (65, 768, 64): ("masked",),  # an odd number, but M needs the mask anyway
    (64, 700, 64): ("masked",),
}


def route(module, M, N, K):
    """How this copy would run the shape: "refused", "masked" or "unmasked"."""
    a, b, c = support.phantom_operands(M, N, K)
    if not module.cluster_remote_mm_scenario(a, b, c, M, N, K):
        return "refused"
    kernel = module._cluster_remote_gemm_kernel = mock.MagicMock()
    tile = module.TLE_REMOTE_BM, module.TLE_REMOTE_BN, module.TLE_REMOTE_BK
    module._run_cluster_remote(a, b, c, *tile, num_warps=8, num_stages=2)
    return "masked" if kernel[0].call_args.kwargs["USE_MASK"] else "unmasked"


def find_fault():
    modules = support.cluster_modules()
    if not modules:
        raise RuntimeError("this FlagGems has no cluster GEMM")
    for module in modules:
        for shape, allowed in SHAPES.items():
            got = route(module, *shape)
            if got not in allowed:
                return f"{module.__name__}, M N K = {shape}: got {got}, expected one of {allowed}"
    return None


if __name__ == "__main__":
    run(find_fault)
