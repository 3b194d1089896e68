"""Compile a kernel that takes shared memory for 4-bit floats, without naming an alignment.

Wrong: an error or a crash, although the same kernel compiles with an alignment of one byte.
Right: it compiles.
"""

from reproduce_host import cute, cutlass

from autopatch.reproducer import run


@cute.kernel
def kernel(out: cute.Pointer, alignment: cutlass.Constexpr):
    static = cute.arch.alloc_smem(cutlass.Float4E2M1FN, 64, alignment)
    dynamic = cute.arch.get_dyn_smem(cutlass.Float4E2M1FN, alignment=alignment)
    cute.make_tensor(out, cute.make_layout(1))[0] = dynamic.toint() - static.toint()


@cute.jit
def launch(out: cute.Pointer, alignment: cutlass.Constexpr):
    kernel(out, alignment).launch(grid=(1, 1, 1), block=(1, 1, 1))


def find_fault():
    out = cute.runtime.make_ptr(cutlass.Int32, 16, cute.AddressSpace.gmem)
    cute.compile(launch, out, 1)
    try:
        cute.compile(launch, out, None)
    except Exception as error:
        return f"got {str(error.__cause__ or error)[:200]!r}, expected a compiled kernel"


if __name__ == "__main__":
    run(find_fault)
