"""cutlass_guard_cases.py faulty|healthy: trace each guarded operation with such arguments."""

import sys
from importlib.metadata import version

from packaging.version import Version
from reproduce_host import cute, cutlass, registers, store

FAULTY = sys.argv[1] == "faulty"
Int32 = cutlass.Int32


def pick(faulty, healthy):
    return faulty if FAULTY else healthy


Narrow = pick(cutlass.Uint8, cutlass.Int8)


@cute.kernel
def operations(out: cute.Pointer, x: Int32):
    cells = registers(4, Narrow)
    cells.fill(Narrow(x))
    vector = cells.load()
    cutlass.min(Narrow(5), Narrow(x))
    cutlass.max(*[vector] * pick(3, 2))
    vector.to(pick(cutlass.Boolean, Int32))
    vector / pick(2, 2.0)
    vector.to(pick(cutlass.BFloat16, cutlass.Float16))
    cute.flatten(cells)
    cutlass.Uint64(pick(x, cutlass.Uint32(x)))
    cutlass.Uint64(8) + pick(x, cutlass.Uint32(x))
    rows = pick(2**30, 2**20)
    cute.domain_offset((x, 0), cute.make_tensor(out, cute.make_layout((rows, 4), stride=(4, 1))))
    if cutlass.const_expr(hasattr(Int32, "__abs__")):
        abs(Narrow(x))
    store(out, x)


@cute.jit
def launch(out: cute.Pointer, x: Int32):
    operations(out, x).launch(grid=(1, 1, 1), block=(1, 1, 1))


@cute.jit
def loop_with_else(out: cute.Pointer, x: Int32):
    while x < 3:
        x += 1
    else:
        store(out, x)


@cute.jit
def loop(out: cute.Pointer, x: Int32):
    while x < 3:
        x += 1
    store(out, x)


@cute.jit
def calls_on_the_left(out: cute.Pointer, x: Int32):
    store(out, Int32(cutlass.min(x, 1) > 0 and x > 1))


@cute.jit
def calls_on_the_right(out: cute.Pointer, x: Int32):
    store(out, Int32(x > 1 and cutlass.min(x, 1) > 0))


pointer = cute.runtime.make_ptr(Int32, 16)
cute.compile(launch, pointer, Int32(0))
drops_else = Version(version("nvidia-cutlass-dsl")) < Version("4.6.0")  # Later ones refuse it.
cute.compile(loop_with_else if FAULTY and drops_else else loop, pointer, Int32(0))
cute.compile(pick(calls_on_the_left, calls_on_the_right), pointer, Int32(0))
print("true")
