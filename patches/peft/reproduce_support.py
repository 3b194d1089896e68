"""What the reproducers of peft share."""

from collections import OrderedDict
from typing import Any


def base_model() -> Any:
    import torch

    torch.manual_seed(0)
    layers = OrderedDict(embed=torch.nn.Embedding(6, 8), dense=torch.nn.Linear(8, 8))
    return torch.nn.Sequential(layers)


def with_lora(name: str = "default", **options: Any) -> Any:
    """The base model with an adapter whose weights are random, as after training."""
    from peft import LoraConfig, get_peft_model

    defaults = {"r": 4, "lora_alpha": 4, "target_modules": ["dense"], "init_lora_weights": False}
    return get_peft_model(base_model(), LoraConfig(**defaults | options), adapter_name=name)


def output(model: Any) -> Any:
    import torch

    return model(torch.arange(6)).detach()


def reloaded(model: Any, name: str = "default") -> Any:
    import os
    import tempfile

    from peft import PeftModel

    with tempfile.TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        path = folder if name == "default" else os.path.join(folder, name)
        return PeftModel.from_pretrained(base_model(), path, adapter_name=name)


def combined(model: Any, weight: float, method: str, **options: Any) -> Any:
    """The change to the weight that an adapter makes which is combined from the default one."""
    # With one adapter in the list, peft would ignore the method.
    adapters, weights = ["default", "default"], [weight, 0.0]
    model.add_weighted_adapter(adapters, weights, "mix", combination_type=method, **options)
    return model.dense.get_delta_weight("mix").detach()


def factor(model: Any, change: Any) -> float:
    """How many times the default adapter's change to the weight this is."""
    whole = model.dense.get_delta_weight("default").detach()
    return round(float((change * whole).sum() / whole.square().sum()), 3)
