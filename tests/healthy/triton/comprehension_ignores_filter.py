import reproduce_kernels
import triton
import triton.language as tl
from triton.compiler.code_generator import CodeGenerator


@triton.jit
def total(out):
    loaded = [tl.load(out + offset) for offset in (1, 2)]
    kept = [size for size in (8, 16) if size > 0]
    tl.store(out, loaded[0] + loaded[1] + len(kept))


def results():
    if hasattr(CodeGenerator, "visit_ListComp"):
        yield "nothing filtered out", reproduce_kernels.compile_for_a_gpu(total).asm["cubin"]
