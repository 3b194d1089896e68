import tempfile

import torch
import torch.distributed.checkpoint as dcp
from healthy_support import randn


def results():
    saved = {"weights": {"a": randn(3, 2), "b": randn(4, dtype=torch.bfloat16)}, "step": 7}
    loaded = {"weights": {key: 0 * value for key, value in saved["weights"].items()}, "step": 0}
    with tempfile.TemporaryDirectory() as folder:
        dcp.async_save(saved, checkpoint_id=folder).result()
        dcp.load(loaded, checkpoint_id=folder)
    yield "round trip", loaded
