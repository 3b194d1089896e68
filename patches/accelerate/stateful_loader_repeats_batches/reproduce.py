"""On two ranks, a stateful loader that is given its own state reads a batch again.

Right: it goes on with the next batch.
"""

from reproduce_support import accelerator, loader, on_two_ranks, rows

from autopatch.reproducer import run


def resume(folder):
    job = accelerator(use_stateful_dataloader=True)
    first, second = loader(job), loader(job)
    batches = iter(first)
    next(batches), next(batches)
    second.load_state_dict(first.state_dict())
    return rows(second), rows(batches)


def find_fault():
    for got, expected in on_two_ranks(resume):
        if got != expected:
            return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
