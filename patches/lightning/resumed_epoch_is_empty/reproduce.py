"""A run with a resumable loader, saved in an epoch's last batch, skips the next epoch.

Right: it trains on as many batches as the unbroken run.
"""

from autopatch.reproducer import run


def find_fault():
    from reproduce_support import Rows, difference

    return difference(Rows, 4, max_epochs=2)


if __name__ == "__main__":
    run(find_fault)
