"""The left operand of `and` and `or` is evaluated more than once.

Wrong: the preprocessor pastes the operand into its short-circuit test and again
into the result, so side effects (a store, an atomic, a counter) are repeated.
Right: each operand is evaluated once at most, as in Python.
"""

from reproduce_host import cute, cutlass, decide, run


@cute.jit
def bump(counter: cute.Tensor):
    counter[0] = counter[0] + 1
    return counter[0] > 0


@cute.jit
def count(out: cute.Pointer, value: cutlass.Int32):
    counter = cute.make_tensor(out, cute.make_layout(1))
    both = bump(counter) and value > 0  # noqa: F841
    either = bump(counter) or value > 0  # noqa: F841


decide(lambda: run(count, cutlass.Int32, cutlass.Int32(1)), [2])
