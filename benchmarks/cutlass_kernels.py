"""What the CuTe DSL's patches of integers cost kernels that were right without them.

    python benchmarks/cutlass_kernels.py

It needs a CUDA GPU, nvidia-cutlass-dsl 4.3 or later, torch and autopatch. Each kernel does little
but compute an address, which is where these patches add instructions. The last case is the CPU time
of tracing and compiling all of them.
"""

import functools
import sys
import time
from typing import Any

import turns

ROWS, COLUMNS, THREADS = 2**19, 256, 256
KERNELS = ["offset_by_a_dynamic_stride", "offset_in_a_static_tensor", "unsigned_view", "address"]
COMPILING = "compiling"


@functools.cache
def launchers() -> dict[str, Any]:
    """Each kernel copies ROWS rows of COLUMNS bytes below 128, one byte for each thread."""
    import cutlass
    import cutlass.cute as cute
    from cutlass import Int32, Uint8, Uint64

    def matrix(pointer: Any, stride: Any) -> Any:
        return cute.make_tensor(pointer, cute.make_layout((ROWS, COLUMNS), stride=(stride, 1)))

    def offset_by_a_dynamic_stride(source: Any, row: Any, column: Any, stride: Any) -> Any:
        return cute.domain_offset((row, 0), matrix(source, stride))[0, column]

    def offset_in_a_static_tensor(source: Any, row: Any, column: Any, stride: Any) -> Any:
        return cute.domain_offset((row, 0), matrix(source, COLUMNS))[0, column]

    def unsigned_view(source: Any, row: Any, column: Any, stride: Any) -> Any:
        unsigned = cute.recast_tensor(matrix(source, COLUMNS), Uint8)
        return Int32(cute.local_tile(unsigned, (1, COLUMNS), (row, 0))[0, column]) * 3 // 3

    def address(source: Any, row: Any, column: Any, stride: Any) -> Any:
        moved = Uint64(source.toint()) + (row * stride + column)
        return cute.make_tensor(cute.make_ptr(cutlass.Int8, moved, source.memspace), 1)[0]

    def launcher(load: Any) -> Any:
        @cute.kernel
        def kernel(source: cute.Pointer, target: cute.Pointer, stride: Int32) -> None:
            row, column = cute.arch.block_idx()[0], cute.arch.thread_idx()[0]
            matrix(target, COLUMNS)[row, column] = cutlass.Int8(load(source, row, column, stride))

        @cute.jit
        def launch(source: cute.Pointer, target: cute.Pointer, stride: Int32) -> None:
            kernel(source, target, stride).launch(grid=(ROWS, 1, 1), block=(THREADS, 1, 1))

        return launch

    loads = [offset_by_a_dynamic_stride, offset_in_a_static_tensor, unsigned_view, address]
    return {load.__name__: launcher(load) for load in loads}


def arguments(*addresses: int) -> list[Any]:
    import cutlass
    from cutlass.cute import AddressSpace, runtime

    pointers = [runtime.make_ptr(cutlass.Int8, each, AddressSpace.gmem) for each in addresses]
    return [*pointers, cutlass.Int32(COLUMNS)]


@functools.cache
def checked(case: str) -> Any:
    """A function that launches the kernel, once that has been seen to copy the matrix."""
    import cutlass.cute as cute
    import torch

    source = torch.randint(0, 128, (ROWS, COLUMNS), dtype=torch.int8, device="cuda")
    target = torch.zeros_like(source)
    given = arguments(source.data_ptr(), target.data_ptr())
    kernel = cute.compile(launchers()[case], *given)
    kernel(*given)
    assert torch.equal(source, target), case
    return lambda _kept_alive=(source, target): kernel(*given)


def time_a_batch(case: str) -> float:
    import cutlass.cute as cute

    if case == COMPILING:
        start = time.process_time()
        for launch in launchers().values():
            cute.compile(launch, *arguments(16, 32))
        return time.process_time() - start
    import torch

    run = checked(case)
    start = time.perf_counter()
    for _ in range(10):
        run()
    torch.cuda.synchronize()
    return time.perf_counter() - start


if __name__ == "__main__":
    if "--serve" in sys.argv:
        turns.serve(time_a_batch)
    else:
        turns.compare(__file__, [*KERNELS, COMPILING])
