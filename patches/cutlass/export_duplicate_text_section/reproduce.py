"""Export a function with TVM-FFI, load it, and look at what reaches the native linker.

Wrong: a writable second `.text` section, or several of them without JITLink. Only aarch64 crashes
on that, so the arguments are what is checked.
Right: JITLink, every `.text` executable and read-only, and the loaded function runs.
"""

import ctypes
import importlib
import pathlib
import struct
import tempfile

import reproduce_harness as harness

from autopatch.reproducer import run

cutlass, cute = harness.import_cutlass()

ALLOC_EXECINSTR = 6


@cute.jit
def add_one(out: cute.Pointer, value: cutlass.Int32):
    cute.make_tensor(out, cute.make_layout(1))[0] = value + 1


def text_flags(elf):
    """The flags of each section named .text in a little-endian ELF64 image."""
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count, names = struct.unpack_from("<HHH", elf, 0x3A)
    headers = [struct.unpack_from("<IIQQQ", elf, table + i * size) for i in range(count)]
    strings = elf[headers[names][4] :]
    return [header[2] for header in headers if strings.startswith(b".text\0", header[0])]


def watch_native_engine():
    """Record the arguments of the native class, beneath any wrapper."""
    from cutlass._mlir._mlir_libs._cutlass_ir import _execution_engine

    engine, calls = _execution_engine.BinaryExecutionEngine, []

    def make_engine(*args, **kwargs):
        calls.append((*args, *kwargs.values()))
        return engine(*args, **kwargs)

    # The builds for Python 3.12 would go past a replaced `__init__`. So replace the class, and have
    # the module that hands it to the loader do so again.
    _execution_engine.BinaryExecutionEngine = make_engine
    importlib.reload(importlib.import_module("cutlass.cute.export"))
    return calls


def check():
    cell = ctypes.c_int32()
    pointer = cute.runtime.make_ptr(cutlass.Int32, ctypes.addressof(cell))
    compiled = cute.compile(add_one, pointer, cutlass.Int32(0), options="--enable-tvm-ffi")
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "add_one.o")
        compiled.export_to_c(str(path), function_name="add_one")
        on_disk = text_flags(path.read_bytes())
        calls = watch_native_engine()
        try:
            function = cute.runtime.load_module(str(path), enable_tvm_ffi=True)["add_one"]
        except Exception as error:
            if not calls:
                raise
            return f"got {error!r} from the engine, expected a loaded function"

    if calls:
        jit_link = any(argument is True for argument in calls[-1])
        flags = text_flags(next(argument for argument in calls[-1] if isinstance(argument, bytes)))
        if set(flags) != {ALLOC_EXECINSTR} or (len(flags) > 1 and not jit_link):
            return f"got JITLink {jit_link} and .text flags {flags}, expected True and all 6"
    elif on_disk != [ALLOC_EXECINSTR]:
        raise RuntimeError("the native engine could not be observed")

    # Call it once only: after a failed CUDA start-up, a second call never returns.
    try:
        function(ctypes.addressof(cell), 41)
    except RuntimeError as error:
        # Older objects start CUDA first. Reporting its absence proves that they ran.
        if "cudaErrorInsufficientDriver" in str(error) or "cudaErrorNoDevice" in str(error):
            return None
        raise
    return None if cell.value == 42 else f"got {cell.value}, expected 42"


if __name__ == "__main__":
    run(check)
