import tempfile

import torch
import torch.distributed.checkpoint as dcp


def results():
    def state(number):
        return {"names": {"1": number, "list": [number, {"a": number}]}, "t": {1: torch.ones(1)}}

    loaded = state(0)
    with tempfile.TemporaryDirectory() as folder:
        dcp.save(state(5), checkpoint_id=folder)
        dcp.load(loaded, checkpoint_id=folder)
    yield "strings, lists and tensors", loaded
