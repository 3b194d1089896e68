"""Read an unsigned value whose top bit is set through views of its tensor."""

import reproduce_host as host
from reproduce_host import cute, cutlass, registers, store

from autopatch.reproducer import run


@cute.jit
def through_views(out: cute.Pointer, value: cutlass.Uint8):
    cells = registers(4, cutlass.Uint8)
    cells.fill(value)
    views = (
        cute.local_tile(cells, (2,), (0,)),
        cute.flatten(cells),
        cute.composition(cells, cute.make_layout(2)),
        cute.domain_offset(1, cells),
        cute.recast_tensor(cells, cutlass.Uint8),
    )
    store(out, *[cutlass.Int32(view[0]) for view in views])


def find_fault():
    got = host.run(through_views, cutlass.Int32, cutlass.Uint8(200), count=5)
    if got != [200] * 5:
        return f"got {got}, expected 200 from each"


if __name__ == "__main__":
    run(find_fault)
