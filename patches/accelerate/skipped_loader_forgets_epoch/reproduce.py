"""After skip_first_batches, a shuffled loader goes back to the order of the first epoch.

Right: it gives the rest of the current epoch's order.
"""

from reproduce_support import accelerator, loader, rows

from autopatch.reproducer import run


def find_fault():
    job = accelerator(use_seedable_sampler=True)
    batches = loader(job, shuffle=True)
    batches.set_epoch(2)
    expected = rows(batches)[4:]
    batches.set_epoch(2)
    got = rows(job.skip_first_batches(batches, 2))
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
