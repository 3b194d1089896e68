"""A Uint64 constant of 2**63 or more cannot be compiled.

Wrong: the value goes to a binding that takes a signed 64-bit integer, and the
binding raises. Hash multipliers and all-ones masks are such values.
Right: the constant keeps its 64 bits, alone and as an operand.
"""

from reproduce_host import cute, cutlass, decide, run, store


@cute.jit
def mix(out: cute.Pointer, value: cutlass.Uint64):
    top = cutlass.Uint64(cutlass.Uint64(2**63).ir_value())
    store(out, (value + top) & cutlass.Uint64(2**64 - 2))


decide(
    lambda: run(mix, cutlass.Uint64, cutlass.Uint64(7)),
    [2**63 + 6],
    ["incompatible function arguments", "bad_cast"],
)
