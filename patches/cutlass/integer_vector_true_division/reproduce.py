"""Divide a vector of integers with `/`, from either side."""

import reproduce_host as host
from reproduce_host import cute, cutlass, registers, store

from autopatch.reproducer import run


@cute.jit
def quotients(out: cute.Pointer, value: cutlass.Int32):
    cells = registers(2, cutlass.Int32)
    cells.fill(value)
    vector = cells.load()
    store(out, cutlass.Float32((vector / 8)[0]), cutlass.Float32((5 / vector)[0]))


def find_fault():
    got = host.run(quotients, cutlass.Float32, cutlass.Int32(2), count=2)
    if got != [0.25, 2.5]:
        return f"got {got}, expected [0.25, 2.5]"


if __name__ == "__main__":
    run(find_fault)
