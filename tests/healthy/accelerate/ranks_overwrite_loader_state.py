import os
import tempfile

import torch
from reproduce_support import accelerator, loader


def results():
    job = accelerator(use_stateful_dataloader=True)
    next(iter(loader(job)))
    with tempfile.TemporaryDirectory() as folder:
        job.save_state(folder)
        yield "files of one rank", sorted(os.listdir(folder))
        yield "its state", torch.load(os.path.join(folder, "dl_state_dict.bin"))
