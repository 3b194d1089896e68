from host_values import numbers
from reproduce_host import cute, cutlass, run, store

Int32 = cutlass.Int32


@cute.jit
def distances(out: cute.Pointer, row: Int32, width: Int32):
    layouts = [cute.make_layout((1024, 8), stride=(step, 1)) for step in (8, 2**22, width)]
    moved = [cute.domain_offset((row, 2), cute.make_tensor(out, each)).iterator for each in layouts]
    store(out, *[each.toint() - out.toint() for each in moved], *[each.alignment for each in moved])


def results():
    for row in numbers(0, 500):
        yield f"at {row}", run(distances, cutlass.Int64, Int32(row), Int32(24), count=6)
