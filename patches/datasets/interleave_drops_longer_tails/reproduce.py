"""all_exhausted_without_replacement leaves out the end of the longer dataset.

Right: every row comes once.
"""

from reproduce_support import numbers, table

from autopatch.reproducer import run


def find_fault():
    from datasets import interleave_datasets

    parts = [table(2), table(4, start=2)]
    got = numbers(interleave_datasets(parts, stopping_strategy="all_exhausted_without_replacement"))
    if got != [0, 2, 1, 3, 4, 5]:
        return f"got {got}"


if __name__ == "__main__":
    run(find_fault)
