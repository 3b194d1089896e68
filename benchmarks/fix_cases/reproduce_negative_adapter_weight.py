"""An adapter that is merged with the weight -1 has the opposite effect."""

import torch
from peft import LoraConfig, get_peft_model

config = LoraConfig(target_modules=["0"], r=2, init_lora_weights=False)
model = get_peft_model(torch.nn.Sequential(torch.nn.Linear(4, 4)), config)
model.add_adapter("other", config)
model.add_weighted_adapter(["default", "other"], [-1.0, 0.0], "merged", combination_type="linear")
layer = model.base_model.model[0]
torch.testing.assert_close(layer.get_delta_weight("merged"), -layer.get_delta_weight("default"))
