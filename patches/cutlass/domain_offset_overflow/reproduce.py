"""cute.domain_offset computes a wrong address in tensors of 2**31 elements or more.

Wrong: an Int32 coordinate is multiplied by a static stride in 32 bits, so the
offset wraps although the coordinate is valid, and the kernel writes elsewhere.
Right: the offset into global memory is computed in 64 bits.
The script also reads the PTX, because the host optimizer can hide the overflow.
The offset is the only arithmetic in the kernel.
"""

import os
import pathlib
import re
import tempfile

folder = tempfile.TemporaryDirectory()
os.environ["CUTE_DSL_DUMP_DIR"] = folder.name

from reproduce_host import cute, cutlass, run, store

from autopatch.reproducer import run as run_check


def shifted(pointer, row):
    large = cute.make_tensor(pointer, cute.make_layout((2**29 + 1, 4), stride=(4, 1)))
    return cute.domain_offset((row, 0), large)


@cute.jit
def distance(out: cute.Pointer, row: cutlass.Int32):
    store(out, shifted(out, row).iterator.toint() - out.toint())


@cute.kernel
def kernel(data: cute.Pointer, row: cutlass.Int32):
    shifted(data, row)[0, 0] = cutlass.Float32(1.0)


@cute.jit
def launch(data: cute.Pointer, row: cutlass.Int32):
    kernel(data, row).launch(grid=(1, 1, 1), block=(1, 1, 1))


def check():
    [got] = run(distance, cutlass.Int64, cutlass.Int32(2**29))
    if got != 8 * 2**31:
        return f"got an offset of {got} bytes, expected {8 * 2**31}"
    if not hasattr(cute, "KeepPTX"):
        return None  # Releases before 4.3 keep no PTX, and their host code shows the overflow.
    data = cute.runtime.make_ptr(cutlass.Float32, 16, cute.AddressSpace.gmem)
    # For another architecture than the configured one nothing is linked, which can need a driver.
    cute.compile(launch, data, cutlass.Int32(0), options="--keep-ptx --gpu-arch=sm_80")
    ptx = next(pathlib.Path(folder.name).glob("*.ptx")).read_text()
    narrow = re.search(r"\b(shl\.b32|(mul|mad)\.lo\.[su]32)\b", ptx)
    if narrow:
        return f"got {narrow.group()} for the offset, expected 64-bit arithmetic"
    if not re.search(r"\b(shl\.b64|(mul|mad)\.(wide\.[su]32|lo\.[su]64))\b", ptx):
        raise RuntimeError("the offset was not found in the PTX")
    return None


with folder:
    run_check(check)
