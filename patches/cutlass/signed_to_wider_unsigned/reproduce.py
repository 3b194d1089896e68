"""A negative run-time integer loses its sign when cast to a wider unsigned type.

Wrong: the value is zero-extended, so Uint64(Int32(-1)) is 2**32 - 1, and adding
a negative offset to a 64-bit address lands 4 GiB away.
Right: it is sign-extended to 2**64 - 1, as in C, in NumPy, and in the DSL
itself when the value is a constant.
"""

from reproduce_host import cute, cutlass, decide, run, store


@cute.jit
def widen(out: cute.Pointer, value: cutlass.Int32):
    store(out, cutlass.Uint64(value))


decide(lambda: run(widen, cutlass.Uint64, cutlass.Int32(-1)), [2**64 - 1])
