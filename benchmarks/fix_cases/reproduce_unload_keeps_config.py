"""A model from which the adapters were unloaded has no `peft_config`."""

import torch
from peft import LoraConfig, get_peft_model

model = get_peft_model(torch.nn.Sequential(torch.nn.Linear(4, 4)), LoraConfig(target_modules=["0"]))
assert not hasattr(model.merge_and_unload(), "peft_config")
