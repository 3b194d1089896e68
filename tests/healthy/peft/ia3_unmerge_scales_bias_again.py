import torch
from peft import IA3Config, get_peft_model


def results():
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Conv2d(2, 2, 1, bias=False), torch.nn.Linear(2, 2))
    config = IA3Config(target_modules=["0", "1"], feedforward_modules=[], init_ia3_weights=False)
    model = get_peft_model(layers, config)
    for name, parameter in model.named_parameters():
        if "ia3_" in name:
            parameter.data.uniform_(0.5, 2)
    model.merge_adapter()
    model.unmerge_adapter()
    yield "no bias in a convolution", dict(model.state_dict())
