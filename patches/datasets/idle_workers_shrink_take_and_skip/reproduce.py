"""With one shard and two workers, take and skip count half of the rows.

Right: workers change nothing.
"""

from reproduce_support import stream, with_workers

from autopatch.reproducer import run


def find_fault():
    rows = stream(8, shards=1)
    taken, rest = with_workers(rows.take(4), 2), with_workers(rows.skip(4), 2)
    if (taken, rest) != ([0, 1, 2, 3], [4, 5, 6, 7]):
        return f"take(4) gave {taken}, and skip(4) {rest}"


if __name__ == "__main__":
    run(find_fault)
