"""After save_state and load_state, a rank has the loader state of another.

Right: each rank gets back the state that it saved.
"""

from reproduce_support import accelerator, on_two_ranks

from autopatch.reproducer import run


def resume(folder):
    import torch

    class Rows(torch.utils.data.Dataset):
        def __init__(self, owner):
            self.owner = owner

        def __len__(self):
            return 8

        def __getitem__(self, index):
            return self.owner

        def state_dict(self):
            return {"owner": self.owner}

        def load_state_dict(self, state):
            self.owner = state["owner"]

    job = accelerator(use_stateful_dataloader=True)
    next(iter(job.prepare(torch.utils.data.DataLoader(Rows(job.process_index)))))
    job.save_state(folder)
    job.wait_for_everyone()

    job = accelerator(use_stateful_dataloader=True)
    batches = job.prepare(torch.utils.data.DataLoader(Rows(-1)))
    job.load_state(folder)
    return next(iter(batches)).item()


def find_fault():
    owners = on_two_ranks(resume)
    if owners != [0, 1]:
        return f"ranks 0 and 1 got the states of {owners}"


if __name__ == "__main__":
    run(find_fault)
