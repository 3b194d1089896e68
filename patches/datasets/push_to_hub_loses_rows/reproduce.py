"""push_to_hub with four processes and two shards uploads half of the rows.

Right: it uploads all. The Hub's client and the pool of processes are stand-ins.
"""

from reproduce_support import uploaded

from autopatch.reproducer import run


def find_fault():
    got = uploaded(shards=2, processes=4)
    if [row for file in got for row in file] != list(range(12)):
        return f"of 12 rows, the files hold {got}"


if __name__ == "__main__":
    run(find_fault)
