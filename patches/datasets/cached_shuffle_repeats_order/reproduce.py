"""When shuffles are found in the cache, a generator gives the same order each time.

Right: the second run has the orders of the first.
"""

import tempfile

from reproduce_support import numbers, table

from autopatch.reproducer import run


def find_fault():
    import numpy
    from datasets import load_from_disk

    def two_epochs(folder):
        rows, generator = load_from_disk(folder), numpy.random.default_rng(0)
        return [numbers(rows.shuffle(generator=generator)) for _ in range(2)]

    with tempfile.TemporaryDirectory() as folder:
        table().save_to_disk(folder)
        first, second = two_epochs(folder), two_epochs(folder)
    if first != second:
        return f"the first run had {first}, and the second {second}"


if __name__ == "__main__":
    run(find_fault)
