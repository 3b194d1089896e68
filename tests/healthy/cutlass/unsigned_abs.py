from host_values import numbers
from reproduce_host import cute, cutlass, run, store

Float32, Int32 = cutlass.Float32, cutlass.Int32


@cute.jit
def magnitudes(out: cute.Pointer, x: Int32):
    small = cutlass.Uint8(x & 127)
    store(out, Float32(abs(x)), abs(Float32(x) / 7), Float32(abs(small)))


def results():
    if hasattr(Int32, "__abs__"):
        for x in numbers(-1000, 1000):
            yield f"of {x}", run(magnitudes, Float32, Int32(x), count=3)
