"""min() and max() of a constant and a run-time unsigned value whose top bit is set."""

import reproduce_host as host
from reproduce_host import cute, cutlass, store

from autopatch.reproducer import run


@cute.jit
def extremes(out: cute.Pointer, value: cutlass.Uint32):
    five = cutlass.Uint32(5)
    store(out, cutlass.min(five, value), cutlass.max(five, value))


def find_fault():
    got = host.run(extremes, cutlass.Uint32, cutlass.Uint32(2**31), count=2)
    if got != [5, 2**31]:
        return f"got {got}, expected {[5, 2**31]}"


if __name__ == "__main__":
    run(find_fault)
