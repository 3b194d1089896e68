from host_values import numbers
from reproduce_host import cute, cutlass, run, store

Float32, Int32 = cutlass.Float32, cutlass.Int32


@cute.jit
def extremes(out: cute.Pointer, x: Int32):
    small, real = cutlass.Uint32(x & 1023), Float32(x) / 7
    found = [cutlass.min(5, x), cutlass.max(x, 5), cutlass.max(1, real), cutlass.min(real, 0.5)]
    found += [cutlass.min(cutlass.Uint32(300), small), cutlass.max(small, cutlass.Uint32(300))]
    store(out, *[Float32(each) for each in found])


def results():
    for x in numbers(-1000, 1000):
        yield f"at {x}", run(extremes, Float32, Int32(x), count=6)
