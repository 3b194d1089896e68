"""A second filter on a stream raises a TypeError.

Right: both filters apply.
"""

from reproduce_support import stream

from autopatch.reproducer import run


def find_fault():
    even = stream().filter(lambda row: row["n"] % 2 == 0)
    try:
        got = list(even.filter(lambda row: row["n"] > 6))
    except TypeError as error:
        return f"it raised {error!r}"
    if got != [{"n": 8}, {"n": 10}]:
        return f"got {got}"


if __name__ == "__main__":
    run(find_fault)
