"""How a reproducer runs or compiles a kernel, with or without a GPU. Import it before triton."""

import atexit
import ctypes.util
import importlib.util
import inspect
import os
import re
import shutil
import tempfile

CACHE = os.environ["TRITON_CACHE_DIR"] = tempfile.mkdtemp()
atexit.register(shutil.rmtree, CACHE, ignore_errors=True)


def has_gpu():
    if not (importlib.util.find_spec("torch") and ctypes.util.find_library("cuda")):
        return False
    import torch

    return torch.cuda.is_available()


def interpret_without_a_gpu():
    """Call this before triton is imported."""
    if not has_gpu():
        os.environ["TRITON_INTERPRET"] = "1"


def launch(kernel, array, *args):
    """The array after `kernel(its address, *args)`. An address needs no torch."""
    if os.environ.get("TRITON_INTERPRET") == "1":
        array = array.copy()
        kernel[(1,)](array.ctypes.data, *args)
        return array
    import torch

    tensor = torch.from_numpy(array).cuda()
    kernel[(1,)](tensor.data_ptr(), *args)
    return tensor.cpu().numpy()


def compile_for_a_gpu(kernel):
    """For a kernel whose one parameter is a pointer to int32."""
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    by_name = "constexprs" in inspect.signature(ASTSource).parameters or hasattr(
        triton.backends.compiler, "AttrsDescriptor"
    )
    source = ASTSource(kernel, {kernel.arg_names[0] if by_name else 0: "*i32"})
    return triton.compile(source, target=GPUTarget("cuda", 80, 32))


def constant_stored_by(kernel):
    """What such a kernel stores: as it runs on a GPU, or else as it was compiled for one."""
    if has_gpu():
        import torch

        out = torch.zeros(1, dtype=torch.int32, device="cuda")
        kernel[(1,)](out)
        return out.item()
    (constant,) = re.findall(r"arith\.constant (-?\d+)", compile_for_a_gpu(kernel).asm["ttir"])
    return int(constant)
