"""A stream with a map or a filter resumes further on than where its state was taken.

Right: the rows before and after the stop are all the rows, once each.
"""

from reproduce_support import numbers, resumed, stream

from autopatch.reproducer import run


def find_fault():
    for make_stream in (
        lambda: stream().map(lambda row: row),
        lambda: stream().filter(lambda row: row["n"] != 1),
    ):
        got, expected = resumed(make_stream, 2), numbers(make_stream())
        if got != expected:
            return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
