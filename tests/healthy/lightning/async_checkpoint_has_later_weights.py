import tempfile

import torch
from reproduce_support import pl


def results():
    torch.manual_seed(0)
    state = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2)).state_dict()
    plugin = pl.plugins.AsyncCheckpointIO(pl.plugins.TorchCheckpointIO())
    with tempfile.TemporaryDirectory() as folder:
        plugin.save_checkpoint({"state_dict": state, "steps": [1, (2, 3)]}, f"{folder}/a.ckpt")
        plugin.teardown()
        loaded = torch.load(f"{folder}/a.ckpt")
    yield "at rest", [loaded, vars(loaded["state_dict"])]
