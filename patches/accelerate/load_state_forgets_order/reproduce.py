"""A run that is resumed with load_state and skip_first_batches reads another order.

Right: it reads what the unbroken run reads after the checkpoint.
"""

import tempfile

from reproduce_support import accelerator, loader, rows

from autopatch.reproducer import run


def find_fault():
    with tempfile.TemporaryDirectory() as folder:
        job = accelerator()
        batches = iter(loader(job, shuffle=True))
        next(batches)
        job.save_state(folder)
        expected = rows(batches)

        job = accelerator()
        batches = loader(job, shuffle=True)
        job.load_state(folder)
        got = rows(job.skip_first_batches(batches, 1))
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
