"""TensorSSA.reduce with MAX or MIN does not compile for integer elements.

Wrong: it always asks for the floating-point reduction, and the IR fails
verification with an internal compiler error.
Right: integers are reduced with the signed or unsigned comparison of their type.
"""

from reproduce_host import cute, cutlass, decide, registers, run, store


@cute.jit
def extremes(out: cute.Pointer, value: cutlass.Int32):
    signed = registers(2, cutlass.Int32)
    signed[0], signed[1] = value, -value
    unsigned = registers(2, cutlass.Uint8)
    unsigned[0], unsigned[1] = cutlass.Uint8(value), cutlass.Uint8(200)
    high = signed.load().reduce(cute.ReductionOp.MAX, -100, 0)
    low = unsigned.load().reduce(cute.ReductionOp.MIN, 100, 0)
    store(out, cutlass.Int32(high) * 10 + cutlass.Int32(low))


decide(lambda: run(extremes, cutlass.Int32, cutlass.Int32(4)), [44], ["vector.reduction"])
