"""A name bound in one arm of `if const_expr(...)` breaks the other arm.

Wrong: the preprocessor takes the name from the arm that does not run for a live
variable. A run-time `if` in the other arm that uses the same name for its own
temporary is then refused, because the name "is None" before it.
Right: the arms do not see each other's names and the function compiles.
"""

from reproduce_host import cute, cutlass, decide, run, store


@cute.jit
def choose(out: cute.Pointer, value: cutlass.Int32):
    result = cutlass.Int32(0)
    if cutlass.const_expr(False):
        scratch = value + 1
        result = scratch
    else:
        if value > 0:
            scratch = value * 2
            result = scratch
    store(out, result)


decide(lambda: run(choose, cutlass.Int32, cutlass.Int32(21)), [42], ["`scratch`"])
