"""Link a kernel as the XLA handler does, in a process that has compiled nothing.

Wrong: after `register_ffi`, linking fails with "Symbols not found".
Right: the kernel links.
"""

import ctypes
import multiprocessing
import os
import pathlib
import tempfile

import reproduce_harness as harness

from autopatch.reproducer import run

cutlass, cute = harness.import_cutlass(with_jax=True)


@cute.kernel
def kernel():
    pass


@cute.jit
def launch():
    kernel().launch(grid=(1, 1, 1), block=(1, 1, 1))


def link_kernel(ffi, folder, ready):
    """Load the object from bytes, naming no library."""
    os.dup2(os.open(folder / "log", os.O_WRONLY | os.O_CREAT), 2)
    ready.wait(120)
    ffi.register_ffi()
    runtime = ctypes.CDLL(ffi.find_cute_dsl_runtime_library())
    image = (folder / "kernel.o").read_bytes()
    module, function = ctypes.c_void_p(), ctypes.c_void_p()
    status = runtime.CuteDSLRT_Module_Create_From_Bytes(
        ctypes.byref(module), image, ctypes.c_size_t(len(image)), None, ctypes.c_size_t(0)
    ) or runtime.CuteDSLRT_Module_Get_Function(ctypes.byref(function), module, b"probe")
    os._exit(0 if status in (0, 1) else 2)  # 1: it linked and ran, but could not start CUDA.


def check():
    from cutlass.jax import ffi

    context = multiprocessing.get_context("fork")
    with tempfile.TemporaryDirectory() as name:
        folder, ready = pathlib.Path(name), context.Event()
        # Fork first: compiling makes the symbols global and would hide the bug.
        child = context.Process(target=link_kernel, args=(ffi, folder, ready), daemon=True)
        child.start()
        (folder / "kernel.o").write_bytes(cute.compile(launch).dump_to_object("probe"))
        ready.set()
        child.join(120)
        log = (folder / "log").read_text(errors="replace")
    for line in log.splitlines():
        if "Symbols not found" in line:
            return f"got {line!r}, expected the kernel to link"
    if child.exitcode != 0:
        raise RuntimeError(f"loading ended with status {child.exitcode}: {log[-200:]}")
    return None


if __name__ == "__main__":
    run(check)
