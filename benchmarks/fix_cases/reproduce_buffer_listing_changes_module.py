"""Listing the buffers that are not saved leaves the saved ones alone."""

import torch
from accelerate.utils.modeling import get_non_persistent_buffers

model = torch.nn.Sequential(torch.nn.Identity())
model.register_buffer("scale", torch.ones(1))
model[0].register_buffer("scale", torch.ones(1), persistent=False)
get_non_persistent_buffers(model, recurse=True)
assert list(model.state_dict()) == ["scale"], list(model.state_dict())
