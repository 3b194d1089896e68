"""On two ranks, a stateful loader of a stream resumes one batch too far on.

Right: it goes on with the next step's batches.
"""

from reproduce_support import accelerator, on_two_ranks, rows

from autopatch.reproducer import run


def resume(folder):
    import torch

    class Stream(torch.utils.data.IterableDataset):
        position = 0

        def __iter__(self):
            while self.position < 16:
                self.position += 1
                yield self.position

        def state_dict(self):
            return {"position": self.position}

        def load_state_dict(self, state):
            self.position = state["position"]

    job = accelerator(use_stateful_dataloader=True)
    first, second = (job.prepare(torch.utils.data.DataLoader(Stream(), 2)) for _ in range(2))
    batches = iter(first)
    next(batches)
    second.load_state_dict(first.state_dict())
    return rows(second), rows(batches)


def find_fault():
    for got, expected in on_two_ranks(resume):
        if got != expected:
            return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
