"""abs() of a run-time unsigned integer treats it as signed.

Wrong: a value with its top bit set is negated: abs(Uint8(200)) is 56.
Right: abs() leaves an unsigned value alone, as it does for a constant.
"""

from reproduce_host import cute, cutlass, decide, run, store


@cute.jit
def magnitude(out: cute.Pointer, value: cutlass.Uint8):
    store(out, abs(value))


decide(lambda: run(magnitude, cutlass.Uint8, cutlass.Uint8(200)), [200])
