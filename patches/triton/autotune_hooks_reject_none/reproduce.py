"""Autotune a kernel whose optional tensors are None.

Wrong: AttributeError.
Right: they are skipped, and the others are still zeroed and restored between trials.
"""

from reproduce_autotuner import Cell, autotuned

from autopatch.reproducer import run


def accumulate(total, no_total, state, no_state, BLOCK):
    total.value += 1
    state.value += 1


def find_fault():
    kernel = autotuned(
        accumulate, reset_to_zero=["no_total", "total"], restore_value=["no_state", "state"]
    )
    total, state = Cell(0), Cell(10)
    try:
        kernel[(1,)](total, None, state, None)
    except AttributeError as error:
        if "NoneType" not in str(error):
            raise
        return f"got {error!r}, expected a launch"
    if (total.value, state.value) != (1, 11):
        return f"got {total.value} and {state.value}, expected 1 and 11"


if __name__ == "__main__":
    run(find_fault)
