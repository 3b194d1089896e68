from host_values import numbers, vector
from reproduce_host import cute, cutlass, run, store

Int32, Uint64 = cutlass.Int32, cutlass.Uint64


@cute.jit
def mixed(out: cute.Pointer, size: Int32, word: Int32):
    wide = Uint64(size) * 1000
    sums = [wide + size, size + wide, wide - size, wide * size, (vector(Uint64, wide) + size)[0]]
    packed = [(wide << 32) | word, (wide << 32) + word, wide ^ word, wide + Uint64(word)]
    store(out, *sums, *packed)


def results():
    for size, word in zip(numbers(0, 2**20), numbers(-(2**31), 0), strict=True):
        yield f"at {size}", run(mixed, Uint64, Int32(size), Int32(word), count=9)
