"""A second thread makes a whole call of an autotuned kernel while the first is tuning it.

Wrong: the first thread raises, or its tensor is restored from the wrong copy.
Right: each tensor has been incremented once.
"""

import threading

from reproduce_autotuner import Cell, autotuned

from autopatch.reproducer import run


def find_fault():
    first, second = Cell(10), Cell(20)
    other = threading.Thread(target=lambda: kernel[(1,)](second))

    def increment(cell, BLOCK):
        cell.value += 1
        if other.ident is None:
            other.start()
            other.join(10)  # A fix that takes a lock makes it wait for us.

    kernel = autotuned(increment, restore_value=["cell"])
    try:
        kernel[(1,)](first)
    except (TypeError, KeyError, IndexError) as error:
        if other.ident is None:
            raise
        return f"got {error!r}, expected a launch"
    other.join()
    if (first.value, second.value) != (11, 21):
        return f"got {first.value} and {second.value}, expected 11 and 21"


if __name__ == "__main__":
    run(find_fault)
