"""A stream that skips more than its first shard gives some of the skipped rows.

Right: it gives the rows from the eighth on.
"""

from reproduce_support import numbers, stream

from autopatch.reproducer import run


def find_fault():
    got = numbers(stream(12, shards=4).skip(7).with_format("numpy"))
    if got != [7, 8, 9, 10, 11]:
        return f"after skipping 7 rows, got {got}"


if __name__ == "__main__":
    run(find_fault)
