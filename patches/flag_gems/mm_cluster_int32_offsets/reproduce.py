"""The float16 cluster GEMM computes element offsets in int32 and accepts matrices of any size.

Wrong: a shape is admitted in which a, b or c has more than 2**31 elements, so that
row * stride wraps round (the logits of 32768 tokens over a vocabulary of 131072, say).
Right: it is refused, and goes to a kernel that can address it; smaller shapes are admitted.

The kernel compiles only with FlagTree, so this asks the predicate instead of running it.
"""

import reproduce_support as support

from autopatch.reproducer import run

ADMITTED = {
    (32768, 131072, 4096): False,  # c is too large
    (131072, 512, 32768): False,  # a is
    (64, 131072, 32768): False,  # b is
    (8192, 131072, 4096): True,
}


def find_fault():
    modules = support.cluster_modules()
    if not modules:
        raise RuntimeError("this FlagGems has no cluster GEMM")
    for module in modules:
        for shape, expected in ADMITTED.items():
            got = bool(module.cluster_remote_mm_scenario(*support.phantom_operands(*shape), *shape))
            if got != expected:
                return f"{module.__name__}, M N K = {shape}: admitted={got}, expected {expected}"
    return None


if __name__ == "__main__":
    run(find_fault)
