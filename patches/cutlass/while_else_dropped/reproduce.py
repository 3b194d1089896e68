"""The `else` block of a run-time `while` loop is silently thrown away.

Wrong: the function compiles, and the block is not part of it.
Right: the block runs after the loop, or the compiler refuses the construct as
it refuses `for ... else`.
"""

from reproduce_host import cute, cutlass, decide, run, store


@cute.jit
def loop(out: cute.Pointer, limit: cutlass.Int32):
    step = cutlass.Int32(0)
    while step < limit:
        step += 1
    else:
        step += 100
    store(out, step)


def result_unless_refused():
    try:
        return run(loop, cutlass.Int32, cutlass.Int32(3))
    except Exception as error:
        if "else" in str(error) and "not supported" in str(error):
            return [103]
        raise


decide(result_unless_refused, [103])
