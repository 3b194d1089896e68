from host_values import numbers, vector
from reproduce_host import cute, cutlass, run, store

Int32 = cutlass.Int32


@cute.jit
def casts(out: cute.Pointer, x: Int32):
    values = vector(Int32, x, x >> 1)
    bits = vector(Int32, x & 1, (x >> 1) & 1).to(cutlass.Boolean)
    again = (values > 0).to(cutlass.Boolean)
    found = [bits[0], bits[1], again[0], values.to(cutlass.Int8)[0], values.to(cutlass.Float32)[1]]
    store(out, *[Int32(each) for each in found])


def results():
    for x in numbers(-1000, 1000):
        yield f"of {x}", run(casts, Int32, Int32(x), count=5)
