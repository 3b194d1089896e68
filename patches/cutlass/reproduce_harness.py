"""How a reproducer gets a CuTe DSL that compiles without a GPU, and how it reports."""

import gc
import os
import sys

CANNOT_TELL = 77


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
    try:
        configure(arch)
        import cutlass
        import cutlass.cute
    except Exception as error:
        cannot_tell(repr(error))
    return cutlass, cutlass.cute


def cannot_tell(reason):
    print(f"cannot tell: {reason}")
    sys.exit(CANNOT_TELL)


def run(check):
    """Exit 1 if `check()` returns a description of the bug, 0 on None, and 77 if it raises."""
    try:
        wrong = check()
    except Exception as error:
        cannot_tell(repr(error))
    if wrong:
        print(wrong)
    gc.freeze()  # Nor is there any point in collecting at exit.
    sys.exit(1 if wrong else 0)
