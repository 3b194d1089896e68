"""max() of three vectors, of which the last is the largest."""

import reproduce_host as host
from reproduce_host import cute, cutlass, registers, store

from autopatch.reproducer import run


@cute.jit
def largest(out: cute.Pointer, value: cutlass.Int32):
    cells = registers(2, cutlass.Int32)
    cells.fill(value)
    vector = cells.load()
    store(out, cutlass.max(vector, vector * 2, vector * 3)[0])


def find_fault():
    got = host.run(largest, cutlass.Int32, cutlass.Int32(5))
    if got != [15]:
        return f"got {got}, expected [15]"


if __name__ == "__main__":
    run(find_fault)
