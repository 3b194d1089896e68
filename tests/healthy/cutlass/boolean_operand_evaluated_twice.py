from host_values import numbers
from reproduce_host import cute, cutlass, run, store

Int32 = cutlass.Int32


@cute.jit
def logic(out: cute.Pointer, x: Int32):
    store(out, Int32(x > -9 and x < 9), Int32(x < 0 or x > 20 or x == 7), (x + 1) and x * 2)


def results():
    for x in [*numbers(-30, 30), -1, 7]:
        yield f"at {x}", run(logic, Int32, Int32(x), count=3)
