"""Runs host-only jit functions for the reproducers, with or without a CUDA driver."""

import ctypes
import sys

import reproduce_harness

from autopatch.reproducer import run as run_check

cutlass, cute = reproduce_harness.import_cutlass()


def _do_without_driver():
    """Releases before 4.5.0 load device code even for a function that has none."""
    executor = sys.modules.get("cutlass.cutlass_dsl.cuda_jit_executor")
    if executor is not None:
        executor.CudaDialectJitCompiledFunction._load_cuda_library = lambda *args, **kwargs: []
    if executor is None or hasattr(cutlass, "__version__"):
        return
    # On 4.3, which has no __version__, linking needs a loader that is never called.
    from cutlass._mlir.execution_engine import ExecutionEngine

    lookup = ExecutionEngine.lookup
    abort = ctypes.cast(ctypes.CDLL(None).abort, ctypes.c_void_p)

    def lookup_with_loader(engine, name):
        engine.raw_register_runtime("_cudaLibraryLoadData", abort)
        return lookup(engine, name)

    ExecutionEngine.lookup = lookup_with_loader


try:
    ctypes.CDLL("libcuda.so.1")
except OSError:
    _do_without_driver()


def registers(shape, dtype):
    """A register tensor, under the name that this release has for it."""
    return (getattr(cute, "make_rmem_tensor", None) or cute.make_fragment)(shape, dtype)


def store(out, *values):
    cells = cute.make_tensor(out, cute.make_layout(len(values)))
    for index, value in enumerate(values):
        cells[index] = value


def run(function, dtype, *args, count=1):
    """Call `function(out, *args)` and return the `count` numbers that it stores at `out`."""
    ctype = {"Float32": "float", "Float64": "double"}.get(dtype.__name__, dtype.__name__.lower())
    cells = (getattr(ctypes, f"c_{ctype}") * count)()
    function(cute.runtime.make_ptr(dtype, ctypes.addressof(cells)), *args)
    return list(cells)


def decide(observe, expected, symptoms=()):
    """Exit 0 if `observe()` gives `expected`, 1 if not or if its error names a symptom, else 77."""

    def check():
        try:
            got = observe()
        except Exception as error:
            shown = [symptom for symptom in symptoms if symptom in f"{error} {error.__cause__}"]
            if not shown:
                raise
            got = f"an error ({shown[0]})"
        return None if got == expected else f"got {got}, expected {expected}"

    run_check(check)
