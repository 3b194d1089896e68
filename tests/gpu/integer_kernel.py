"""One kernel that meets three of the CuTe DSL's integer bugs. It prints what it reads.

The buffer is large enough that each wrong address still lies inside it.
"""

import cutlass.cute as cute
from cutlass import Int8, Int32, Uint8, Uint64

MIDDLE, ROW, STRIDE = 2**31 + 8, 2**20, 2**11


@cute.kernel
def kernel(data: cute.Pointer, out: cute.Pointer, row: Int32, stride: Int32, offset: Int32):
    matrix = cute.make_tensor(data, cute.make_layout((ROW + 1, STRIDE), stride=(stride, 1)))
    unsigned = cute.recast_tensor(cute.make_tensor(data, cute.make_layout((4, 4))), Uint8)
    before = cute.make_ptr(Int8, Uint64(data.toint()) + offset, data.memspace)
    results = cute.make_tensor(out, 3)
    results[0] = Int32(cute.domain_offset((row, 0), matrix)[0, 0])
    results[1] = Int32(cute.flatten(unsigned)[0])
    results[2] = Int32(cute.make_tensor(before, 1)[0])


@cute.jit
def launch(data: cute.Pointer, out: cute.Pointer, row: Int32, stride: Int32, offset: Int32):
    kernel(data, out, row, stride, offset).launch(grid=(1, 1, 1), block=(1, 1, 1))


def pointer(dtype, address):
    return cute.runtime.make_ptr(dtype, address, cute.AddressSpace.gmem)


if __name__ == "__main__":
    import torch

    buffer = torch.zeros(MIDDLE + 2**32, dtype=torch.uint8, device="cuda")
    buffer[MIDDLE + ROW * STRIDE], buffer[MIDDLE], buffer[MIDDLE - 8] = 11, 200, 33
    out = torch.zeros(3, dtype=torch.int32, device="cuda")
    pointers = pointer(Int8, buffer.data_ptr() + MIDDLE), pointer(Int32, out.data_ptr())
    launch(*pointers, Int32(ROW), Int32(STRIDE), Int32(-8))
    print(out.tolist())
