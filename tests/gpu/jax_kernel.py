"""Call a CuTe kernel from jax. It knows nothing of autopatch.

python jax_kernel.py call              under jit, with and without CUDA graphs
python jax_kernel.py export scale.bin  serialize such a function
python jax_kernel.py run scale.bin     call that, in a process that compiles no kernel
"""

import pathlib
import sys

import cutlass.jax
import jax
import numpy as np
from scale_kernel import LENGTH, scale

VECTOR = jax.ShapeDtypeStruct((LENGTH,), np.float32)
CALLS = 8


def scale_twice(allow_cuda_graph=True):
    once = cutlass.jax.cutlass_call(
        scale, output_shape_dtype=VECTOR, allow_cuda_graph=allow_cuda_graph
    )
    return jax.jit(lambda x: once(once(x)))


def check(function):
    inputs = [np.arange(LENGTH, dtype=np.float32) + call for call in range(CALLS)]
    # `asarray` raises for a kernel that failed, which `array_equal` would only count as unequal.
    right = sum(np.array_equal(np.asarray(function(x)), 4 * x + 3) for x in inputs)
    print(f"{right} of {CALLS} results are right")


def call():
    check(scale_twice(allow_cuda_graph=True))
    check(scale_twice(allow_cuda_graph=False))


def export(path):
    checks = cutlass.jax.get_export_disabled_safety_checks()
    exported = jax.export.export(scale_twice(), platforms=["cuda"], disabled_checks=checks)(VECTOR)
    pathlib.Path(path).write_bytes(exported.serialize())


def run(path):
    cutlass.jax.register_ffi()
    check(jax.export.deserialize(bytearray(pathlib.Path(path).read_bytes())).call)


if __name__ == "__main__":
    {"call": call, "export": export, "run": run}[sys.argv[1]](*sys.argv[2:])
