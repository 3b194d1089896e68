"""Two nodes that skip a row of their halves of a stream both get all of it.

Right: each gets its half without the first row.
"""

from reproduce_support import numbers, on_each_node, stream

from autopatch.reproducer import run


def find_fault():
    got = [numbers(half.skip(1)) for half in on_each_node(stream(8))]
    if got != [[1, 2, 3], [5, 6, 7]]:
        return f"the nodes got {got}"


if __name__ == "__main__":
    run(find_fault)
