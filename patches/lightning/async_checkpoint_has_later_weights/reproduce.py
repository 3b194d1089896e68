"""AsyncCheckpointIO writes a tensor as it is when the thread gets to it.

Right: it writes the tensor as it was at the call.
"""

from autopatch.reproducer import run


def find_fault():
    import threading

    import torch
    from reproduce_support import pl

    trained, written = threading.Event(), []

    class SlowDisk(pl.plugins.TorchCheckpointIO):
        def save_checkpoint(self, checkpoint, path, storage_options=None):
            trained.wait(60)
            written.append(checkpoint["state_dict"]["weight"].tolist())

    weight, plugin = torch.zeros(2), pl.plugins.AsyncCheckpointIO(SlowDisk())
    plugin.save_checkpoint({"state_dict": {"weight": weight}}, "unused.ckpt")
    weight += 1
    trained.set()
    plugin.teardown()
    if written != [[0, 0]]:
        return f"it wrote {written}, expected zeros"


if __name__ == "__main__":
    run(find_fault)
