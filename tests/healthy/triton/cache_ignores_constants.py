import types

import reproduce_kernels
import triton
import triton.language as tl

settings = types.ModuleType("settings")
settings.SCALE = tl.constexpr(3)
SHIFT = tl.constexpr(4)


@triton.jit
def affine(out):
    tl.store(out, tl.load(out) * settings.SCALE + SHIFT)


def results():
    for attempt in ("compiled", "from the cache"):
        yield attempt, reproduce_kernels.compile_for_a_gpu(affine).asm["cubin"]
