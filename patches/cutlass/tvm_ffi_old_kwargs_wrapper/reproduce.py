"""Compile a function that takes no dataclass, for TVM-FFI.

Wrong: TypeError about `map_dataclass_to_tuple`, which an older apache-tvm-ffi does not know.
Right: it compiles and runs.
"""

import ctypes

import reproduce_harness as harness

from autopatch.reproducer import run

cutlass, cute = harness.import_cutlass()


@cute.jit
def add_one(out: cute.Pointer, value: cutlass.Int32):
    cute.make_tensor(out, cute.make_layout(1))[0] = value + 1


def check():
    cell = ctypes.c_int32()
    pointer = cute.runtime.make_ptr(cutlass.Int32, ctypes.addressof(cell))
    try:
        compiled = cute.compile(add_one, pointer, cutlass.Int32(0), options="--enable-tvm-ffi")
    except Exception as error:
        if "map_dataclass_to_tuple" not in f"{error} {error.__cause__}":
            raise
        return "got TypeError for map_dataclass_to_tuple, expected a compiled function"
    compiled(ctypes.addressof(cell), 41)
    return None if cell.value == 42 else f"got {cell.value}, expected 42"


if __name__ == "__main__":
    run(check)
