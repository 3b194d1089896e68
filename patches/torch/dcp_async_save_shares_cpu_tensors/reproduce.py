"""dcp.async_save writes what a CPU tensor holds later, not what it held at the call.

Right: Adam's step counter, which lives on the CPU, is saved with the weights that it belongs to.
"""

import tempfile
import threading

from autopatch.reproducer import run


def check(scratch):
    import torch
    import torch.distributed.checkpoint as dcp

    training_went_on = threading.Event()

    class SlowDisk(dcp.FileSystemWriter):
        def write_data(self, plan, planner):
            training_went_on.wait(60)
            return super().write_data(plan, planner)

    step = torch.tensor(100.0)
    saving = dcp.async_save({"step": step}, storage_writer=SlowDisk(scratch))
    step += 1
    training_went_on.set()
    saving.result()
    loaded = {"step": torch.tensor(0.0)}
    dcp.load(loaded, checkpoint_id=scratch)
    if loaded["step"] != 100:
        return f"saved at step 100, the checkpoint holds step {loaded['step']}"


def find_fault():
    with tempfile.TemporaryDirectory() as scratch:
        return check(scratch)


if __name__ == "__main__":
    run(find_fault)
