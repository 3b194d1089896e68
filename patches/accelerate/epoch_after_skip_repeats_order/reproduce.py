"""The epoch that follows skip_first_batches repeats the order of the resumed one.

Right: it has the order of an unbroken run's second epoch.
"""

from reproduce_support import accelerator, loader, rows

from autopatch.reproducer import run


def find_fault():
    job = accelerator(use_seedable_sampler=True)
    unbroken, resumed = loader(job, shuffle=True), loader(job, shuffle=True)
    rows(unbroken)
    rows(job.skip_first_batches(resumed, 2))
    got, expected = rows(resumed), rows(unbroken)
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
