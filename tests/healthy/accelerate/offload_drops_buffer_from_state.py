import torch
from accelerate.utils.modeling import get_non_persistent_buffers


def results():
    model = torch.nn.Sequential(torch.nn.BatchNorm1d(2))
    model[0].register_buffer("table", torch.ones(1), persistent=False)
    yield "names", sorted(get_non_persistent_buffers(model, recurse=True))
    yield "state", dict(model.state_dict())
