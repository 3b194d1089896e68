"""An inner comprehension makes the outer one's variable undefined.

Wrong: on leaving the inner comprehension the preprocessor forgets the outer
loop variable, so a conditional expression that follows raises NameError.
Right: the comprehension means what it means in Python.
"""

from reproduce_host import cute, cutlass, decide, run, store


@cute.jit
def total(out: cute.Pointer, flag: cutlass.Boolean):
    terms = [sum([k for k in (1, 2)]) * (row if flag else -row) for row in (1, 2, 3)]  # noqa: C416
    store(out, terms[0] + terms[1] + terms[2])


decide(lambda: run(total, cutlass.Int32, cutlass.Boolean(True)), [18], ["'row' is not defined"])
