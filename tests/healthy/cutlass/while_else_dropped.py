from host_values import numbers
from reproduce_host import cute, cutlass, run, store

Float32 = cutlass.Float32


@cute.jit
def halve(out: cute.Pointer, x: Float32):
    while x > 1.0:
        x = x / 2.1
    steps = 0
    while cutlass.const_expr(steps < 2):
        steps += 1
    else:
        x = x + steps
    store(out, x)


def results():
    for x in numbers(0, 1000):
        yield f"from {x}", run(halve, Float32, Float32(x))
