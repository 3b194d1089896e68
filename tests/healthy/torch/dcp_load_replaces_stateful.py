import io
import tempfile

import torch
import torch.distributed.checkpoint as dcp
from healthy_support import RELEASE


def results():
    torch.manual_seed(0)
    saved, loaded = torch.nn.BatchNorm1d(2), torch.nn.BatchNorm1d(2)
    saved(torch.randn(4, 2))
    state = {"net": loaded, "step": 0}
    with tempfile.TemporaryDirectory() as folder:
        dcp.save({"net": saved, "step": 7}, checkpoint_id=folder)
        dcp.load(state, checkpoint_id=folder)
    yield "loaded", (loaded.state_dict(), state["step"])
    if RELEASE < (2, 6):
        torch.save(state, file := io.BytesIO())
        copy = torch.load(io.BytesIO(file.getvalue()), weights_only=True)
        yield "read from the dictionary", (state["net"], copy, copy["net"]._metadata)
