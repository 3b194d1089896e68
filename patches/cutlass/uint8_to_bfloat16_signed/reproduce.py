"""Compile a kernel that casts bytes to BFloat16, once for Uint8 and once for Int8.

Wrong: both get the same instructions, so one of them is wrong for every byte from 128 on.
Right: Uint8 is converted as unsigned.
The cast exists only as device code, so the PTX is what is checked.
"""

import re
import tempfile
from pathlib import Path

from reproduce_host import cute, cutlass

from autopatch.reproducer import run


@cute.kernel
def kernel(source: cute.Pointer, out: cute.Pointer, dtype: cutlass.Constexpr):
    loaded = cute.make_tensor(source, cute.make_layout(4)).load()
    values = cute.TensorSSA(loaded, loaded.shape, dtype)
    cute.make_tensor(out, cute.make_layout(4)).store(values.to(cutlass.BFloat16))


@cute.jit
def launch(source: cute.Pointer, out: cute.Pointer, dtype: cutlass.Constexpr):
    kernel(source, out, dtype).launch(grid=(1, 1, 1), block=(1, 1, 1))


def opcodes(dtype):
    source, out = (
        cute.runtime.make_ptr(each, 16, cute.AddressSpace.gmem)
        for each in (cutlass.Int8, cutlass.BFloat16)
    )
    with tempfile.TemporaryDirectory() as folder:
        # For another architecture than the configured one nothing is linked.
        cutlass.cutlass_dsl.CuTeDSL._get_dsl().envar.dump_dir = folder
        cute.compile(launch, source, out, dtype, options="--keep-ptx --gpu-arch=sm_80")
        ptx = next(Path(folder).glob("*.ptx")).read_text()
    return re.findall(r"^\s*([a-z]\w*\.[\w.]+)\s", ptx, re.MULTILINE)


def find_fault():
    unsigned = opcodes(cutlass.Uint8)
    if unsigned == opcodes(cutlass.Int8):
        return "got the same instructions for Uint8 and Int8, expected an unsigned conversion"
    if not any(re.fullmatch(r"cvt\..*f(16|32)\.u\d+", opcode) for opcode in unsigned):
        raise RuntimeError(f"no known conversion is among {unsigned}")


if __name__ == "__main__":
    run(find_fault)
