"""On two ranks with dispatch_batches, skip_first_batches skips half as many steps as asked.

Right: each rank gets its batches without the first two.
"""

from reproduce_support import accelerator, loader, on_two_ranks, rows

from autopatch.reproducer import run


def skip(folder):
    job = accelerator(dispatch_batches=True)
    return rows(job.skip_first_batches(loader(job), 2)), rows(loader(job))[4:]


def find_fault():
    for got, expected in on_two_ranks(skip):
        if got != expected:
            return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
