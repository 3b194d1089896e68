"""Cast vectors of 4 and 0, and of 0.5 and 0.0, to Boolean."""

import reproduce_host as host
from reproduce_host import cute, cutlass, registers, store

from autopatch.reproducer import run


def truth(dtype, first):
    cells = registers(2, dtype)
    cells[0], cells[1] = first, dtype(0)
    flags = cells.load().to(cutlass.Boolean)
    return cutlass.Int32(flags[0]), cutlass.Int32(flags[1])


@cute.jit
def masks(out: cute.Pointer, even: cutlass.Int32, fraction: cutlass.Float32):
    store(out, *truth(cutlass.Int32, even), *truth(cutlass.Float32, fraction))


def find_fault():
    got = host.run(masks, cutlass.Int32, cutlass.Int32(4), cutlass.Float32(0.5), count=4)
    if got != [1, 0, 1, 0]:
        return f"got {got}, expected [1, 0, 1, 0]"


if __name__ == "__main__":
    run(find_fault)
