"""After skip_first_batches, a shuffled loader goes back to the order of the first epoch.

Right: a run resumed within a later epoch sees the rest of that epoch's order.
"""

import os

from autopatch.reproducer import run

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["HF_HUB_OFFLINE"] = "1"


def find_fault():
    import torch
    from accelerate import Accelerator
    from accelerate.utils import DataLoaderConfiguration

    config = DataLoaderConfiguration(use_seedable_sampler=True)
    accelerator = Accelerator(cpu=True, dataloader_config=config)

    def loader_at(epoch):
        torch.manual_seed(3)
        loader = accelerator.prepare(
            torch.utils.data.DataLoader(range(12), batch_size=2, shuffle=True)
        )
        loader.set_epoch(epoch)
        return loader

    def rows(loader):
        return [row for batch in loader for row in batch.tolist()]

    first, third = rows(loader_at(0)), rows(loader_at(2))
    assert first != third and third == rows(loader_at(2))
    got = rows(accelerator.skip_first_batches(loader_at(2), 2))
    if got != third[4:]:
        return f"got {got}, expected {third[4:]}; the first epoch ends with {first[4:]}"


if __name__ == "__main__":
    run(find_fault)
