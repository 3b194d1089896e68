"""Import cutlass beside jax while the CUDA driver cannot be loaded.

Wrong: CudaDriverDependencyError.
Right: the import succeeds, and the jax bridge is still there.
"""

import reproduce_harness as harness

from autopatch.reproducer import run


def no_driver(flags):
    raise RuntimeError("libcuda.so.1 is absent")


def check():
    import jax  # noqa: F401
    from cuda.bindings import driver

    harness.configure()
    driver.cuInit = no_driver
    try:
        import cutlass
    except Exception as error:
        if "CudaDriverDependencyError" not in f"{error!r} {error}":
            raise
        return "got CudaDriverDependencyError, expected the import to succeed"
    if hasattr(cutlass, "jax") and not hasattr(cutlass.jax, "cutlass_call"):
        raise RuntimeError("cutlass.jax does not support this jax")
    return None


if __name__ == "__main__":
    run(check)
