"""Export a kernel with TVM-FFI, and run the object on every rank. It knows nothing of autopatch.

python exported_kernel.py export scale.o
torchrun --standalone --nproc-per-node 4 exported_kernel.py run scale.o
"""

import sys

import cutlass
import cutlass.cute as cute
from scale_kernel import LENGTH, scale

LOADS = 8


def export(path):
    vector = cute.runtime.make_fake_compact_tensor(cutlass.Float32, (LENGTH,))
    stream = cute.runtime.make_fake_stream(use_tvm_ffi_env_stream=True)
    compiled = cute.compile(scale, stream, vector, vector, options="--enable-tvm-ffi")
    compiled.export_to_c(path, function_name="scale")


def run(path):
    import torch
    import torch.distributed as distributed

    # Not NCCL, which wants a GPU for each rank.
    distributed.init_process_group("gloo")
    rank = distributed.get_rank()
    torch.cuda.set_device(rank % torch.cuda.device_count())
    right = torch.zeros((), dtype=torch.int64)
    # Several loads, as from a kernel cache: each links the object anew, and unloads the last.
    for load in range(LOADS):
        module = cute.runtime.load_module(path, enable_tvm_ffi=True)
        x = torch.arange(LENGTH, dtype=torch.float32, device="cuda") + rank * LOADS + load
        out = torch.zeros_like(x)
        module["scale"](x, out)
        right += torch.equal(out, 2 * x + 1)
    distributed.all_reduce(right)
    if rank == 0:
        print(f"{right} of {LOADS * distributed.get_world_size()} results are right")
    distributed.destroy_process_group()


if __name__ == "__main__":
    {"export": export, "run": run}[sys.argv[1]](sys.argv[2])
