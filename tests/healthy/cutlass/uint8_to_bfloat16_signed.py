"""The fast casts exist only as device code, so their PTX is what is compared."""

import tempfile
from pathlib import Path

from reproduce_host import cute, cutlass


@cute.kernel
def kernel(data: cute.Pointer, out: cute.Pointer):
    def view(pointer, dtype):
        return cute.make_tensor(cute.recast_ptr(pointer, dtype=dtype), cute.make_layout(4))

    signed = view(data, cutlass.Int8).load()
    unsigned = cute.TensorSSA(signed, signed.shape, cutlass.Uint8)
    view(out, cutlass.BFloat16).store(signed.to(cutlass.BFloat16))
    view(out + 16, cutlass.Float16).store(unsigned.to(cutlass.Float16))


@cute.jit
def launch(data: cute.Pointer, out: cute.Pointer):
    kernel(data, out).launch(grid=(1, 1, 1), block=(1, 1, 1))


def results():
    if hasattr(cute, "KeepPTX"):
        pointer = cute.runtime.make_ptr(cutlass.Int32, 16, cute.AddressSpace.gmem)
        with tempfile.TemporaryDirectory() as folder:
            cutlass.cutlass_dsl.CuTeDSL._get_dsl().envar.dump_dir = folder
            cute.compile(launch, pointer, pointer, options="--keep-ptx --gpu-arch=sm_80")
            yield "PTX of the other casts", next(Path(folder).glob("*.ptx")).read_text()
