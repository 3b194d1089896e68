from host_values import numbers, vector
from reproduce_host import cute, cutlass, run, store

Float32, Int32 = cutlass.Float32, cutlass.Int32


@cute.jit
def quotients(out: cute.Pointer, x: Int32):
    whole, real = vector(Int32, x, 7), vector(Float32, x, 7)
    found = [real / 3, 3 / real, whole / 3.0, whole / real, whole // 3, whole * 3]
    store(out, *[Float32(each[0]) for each in found])


def results():
    for x in numbers(1, 1000):
        yield f"of {x}", run(quotients, Float32, Int32(x), count=6)
