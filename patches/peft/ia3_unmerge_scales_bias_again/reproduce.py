"""After an (IA)³ adapter is merged into a convolution and unmerged, the bias is another.

Right: it is as before.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from peft import IA3Config, get_peft_model

    layer = torch.nn.Conv2d(1, 1, 1)
    layer.bias.data.fill_(1)
    config = IA3Config(target_modules=["0"], feedforward_modules=[])
    model = get_peft_model(torch.nn.Sequential(layer), config)
    model.base_model.model[0].ia3_l["default"].data.fill_(2)
    model.merge_adapter()
    model.unmerge_adapter()
    if abs(layer.bias.item() - 1) > 1e-6:
        return f"a bias of 1 became {layer.bias.item()}"


if __name__ == "__main__":
    run(find_fault)
