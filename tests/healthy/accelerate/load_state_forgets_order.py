import tempfile

import torch
from reproduce_support import accelerator, loader, rows


def results():
    for is_stateful in (False, True):
        job = accelerator(use_stateful_dataloader=is_stateful)
        batches, seen = loader(job, shuffle=True), []
        with tempfile.TemporaryDirectory() as folder:
            for _ in range(2):
                for batch in batches:
                    seen += [batch, torch.rand(1)]
                    job.save_state(folder)
        yield f"a run that saves, stateful: {is_stateful}", [seen, rows(batches)]
