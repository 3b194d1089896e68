"""Pass a value through registers that `cute.make_fragment` allocates.

Wrong: AttributeError.
Right: the value comes back.
"""

import ctypes

import reproduce_harness as harness

from autopatch.reproducer import run

cutlass, cute = harness.import_cutlass()


@cute.jit
def through_registers(out: cute.Pointer, value: cutlass.Int32):
    fragment = cute.make_fragment(4, cutlass.Int32)
    fragment.fill(value)
    cute.make_tensor(out, cute.make_layout(1))[0] = fragment[3]


def check():
    cell = ctypes.c_int32()
    pointer = cute.runtime.make_ptr(cutlass.Int32, ctypes.addressof(cell))
    try:
        through_registers(pointer, cutlass.Int32(42))
    except Exception as error:
        text = f"{error} {error.__cause__}"
        if "cudaErrorInsufficientDriver" in text:
            return None  # It compiled. Releases before 4.5.0 need a driver to run it.
        if "no attribute 'make_fragment'" not in text:
            raise
        return "got AttributeError for make_fragment, expected 42"
    return None if cell.value == 42 else f"got {cell.value}, expected 42"


if __name__ == "__main__":
    run(check)
