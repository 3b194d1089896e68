from host_values import numbers, vector
from reproduce_host import cute, cutlass, run, store

Float32 = cutlass.Float32


@cute.jit
def extremes(out: cute.Pointer, x: Float32):
    pair = cutlass.max(vector(Float32, x, 1), vector(Float32, 3, x / 7))
    store(out, pair[0], pair[1], cutlass.min(x, x / 3, 2.0), cutlass.max([x, -x, x * x]))


def results():
    if hasattr(cute, "make_rmem_tensor"):  # Before 4.3, max takes no vectors.
        for x in numbers(-100, 100):
            yield f"at {x}", run(extremes, Float32, Float32(x), count=4)
