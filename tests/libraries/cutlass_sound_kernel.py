"""Prints the PTX, with line information, of a kernel that passes close to each patched bug."""

import json
import pathlib
import tempfile

from reproduce_host import cute, cutlass, registers, store

Float32, Int32 = cutlass.Float32, cutlass.Int32


@cute.kernel
def kernel(out: cute.Pointer, x: Int32):
    values = registers((2, 2), Float32)
    for i in cutlass.range_constexpr(4):
        if cutlass.const_expr(i == 0):
            best = x
        elif x > i and x < 9:
            best = best * 3
        values[i] = Float32(best)
    while best < 100:
        best = best * 2 + 1
    largest = values.load().reduce(cute.ReductionOp.MAX, 0.0, 0)
    rows = values.load().reduce(cute.ReductionOp.MIN, 0.0, (None, 1))
    signs = [Float32(k if x > 0 else -k) for k in (1, 2)]
    if cutlass.const_expr(hasattr(Int32, "__abs__")):
        best, largest = abs(best), abs(Float32(largest))
    wide = cutlass.Uint64(cutlass.Uint32(best)) * cutlass.Uint64(2**63 - 1)
    shifted = cute.domain_offset((3, 1), cute.make_tensor(out, cute.make_layout((8, 8))))
    store(shifted.iterator, largest, rows[1], signs[0] + signs[1], Float32(wide))


@cute.kernel
def needs_a_signed_view(out: cute.Pointer, x: Int32):
    words, total = registers(4, cutlass.Uint32), Int32(0)
    words.fill(cutlass.Uint32(x))
    for _ in range(x):
        total += cute.flatten(words)[0]
    store(out, Float32(total))


@cute.jit
def launch(out: cute.Pointer, x: Int32):
    kernel(out, x).launch(grid=(1, 1, 1), block=(1, 1, 1))
    needs_a_signed_view(out, x).launch(grid=(1, 1, 1), block=(1, 1, 1))


with tempfile.TemporaryDirectory() as folder:
    pointer = cute.runtime.make_ptr(Float32, 16, cute.AddressSpace.gmem)
    options = f"--generate-line-info --keep-ptx --dump-dir={folder}"
    compiled = cute.compile(launch, pointer, Int32(0), options=options)
    ptx = next(pathlib.Path(folder).glob("*.ptx")).read_text()
    print(json.dumps([*compiled.kernel_info, *ptx.splitlines()]))
