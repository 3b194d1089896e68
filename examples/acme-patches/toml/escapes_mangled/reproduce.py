"""Exits 0 where toml is right, 1 where the bug shows, and 77 where it cannot tell."""

from autopatch.reproducer import run


def find_fault():
    import toml

    table = {"colour": "red \x1b[0m"}
    got = toml.loads(toml.dumps(table))
    if got != table:
        return f"got {got}, expected {table}"


if __name__ == "__main__":
    run(find_fault)
