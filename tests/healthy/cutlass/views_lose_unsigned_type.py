from host_values import numbers
from reproduce_host import cute, cutlass, registers, run, store

Int32 = cutlass.Int32


def view(dtype, value):
    cells = registers(4, dtype)
    cells.fill(dtype(value))
    return cute.flatten(cells)


@cute.jit
def read(out: cute.Pointer, x: Int32):
    words, total = view(cutlass.Uint32, x), Int32(0)
    for _ in range(x % 5):
        total += words[0]
    store(out, total, Int32(view(cutlass.Uint8, x)[1]), Int32(view(cutlass.Int8, -x)[2]))


def results():
    for x in numbers(0, 128):
        yield f"at {x}", run(read, Int32, Int32(x), count=3)
