"""Adding an Int32 offset of -8 to a Uint64 address must give the address 8 bytes lower."""

from reproduce_host import cute, cutlass, decide, run, store


@cute.jit
def moved(out: cute.Pointer, offset: cutlass.Int32):
    store(out, cutlass.Uint64(2**40) + offset)


decide(lambda: run(moved, cutlass.Uint64, cutlass.Int32(-8)), [2**40 - 8])
