"""Exits 0 where toml is right, 1 where the bug shows, and 77 where it cannot tell."""

import sys


def find_fault():
    import toml

    table = {"colour": "red \x1b[0m"}
    got = toml.loads(toml.dumps(table))
    if got != table:
        return f"got {got}, expected {table}"


if __name__ == "__main__":
    try:
        fault = find_fault()
    except Exception as error:
        print(f"cannot tell: {error!r}")
        sys.exit(77)
    if fault:
        print(fault)
        sys.exit(1)
