"""How a reproducer gets a CuTe DSL that compiles without a GPU."""

import gc
import importlib
import os
import sys

from autopatch.reproducer import run


def configure(arch="sm_90a"):
    """Name a target, keep off the disk cache, and stand in for a missing driver."""
    gc.disable()  # A reproducer is short-lived, and collections only slow its large imports.
    os.environ["CUTE_DSL_ARCH"] = arch
    os.environ["CUTE_DSL_DISABLE_FILE_CACHING"] = "1"
    from cuda.bindings import driver

    try:
        driver.cuInit(0)
    except Exception:  # No driver. Releases before 4.5.0 only ask that this call returns.
        driver.cuInit = lambda flags: (driver.CUresult.CUDA_ERROR_NO_DEVICE,)


def import_cutlass(arch="sm_90a", *, with_jax=False):
    """The modules `cutlass` and `cutlass.cute`. Exits as "cannot tell" if they do not load."""
    if not with_jax:
        # cutlass imports jax if it can, which triples the time and brings in other bugs.
        sys.modules.setdefault("jax", None)

    def load():
        configure(arch)
        importlib.import_module("cutlass.cute")

    run(load)
    return sys.modules["cutlass"], sys.modules["cutlass.cute"]
