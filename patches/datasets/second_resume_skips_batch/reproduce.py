"""A stream with a batched map loses rows if it is stopped twice in short order.

Right: the three parts are all the rows, once each.
"""

from reproduce_support import numbers, resumed, stream

from autopatch.reproducer import run


def batched():
    return stream(24, shards=4).with_format("numpy").map(dict, batched=True, batch_size=4)


def find_fault():
    for stops in [(9, 1), (9, 4)]:
        if (got := resumed(batched, *stops)) != numbers(batched()):
            return f"stopped after {stops} rows, it gave {got}"


if __name__ == "__main__":
    run(find_fault)
