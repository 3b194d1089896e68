"""Two nodes that interleave their halves of two streams both get all the rows.

Right: each row goes to one node.
"""

from reproduce_support import numbers, on_each_node, stream

from autopatch.reproducer import run


def find_fault():
    from datasets import interleave_datasets

    halves = zip(on_each_node(stream(4)), on_each_node(stream(4, start=4)), strict=True)
    first, second = (
        numbers(interleave_datasets(list(pair), stopping_strategy="all_exhausted"))
        for pair in halves
    )
    if sorted(first + second) != list(range(8)):
        return f"the nodes got {first} and {second}"


if __name__ == "__main__":
    run(find_fault)
