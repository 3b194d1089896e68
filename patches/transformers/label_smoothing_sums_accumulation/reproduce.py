"""With label smoothing, a model that takes **kwargs gets the sum of a group's gradients.

Right: it gets their mean.
"""

import torch
from reproduce_support import Slope, rows, trained
from transformers import PretrainedConfig

from autopatch.reproducer import run


class Classifier(Slope):
    config = PretrainedConfig()

    def forward(self, row, labels=None):
        return {"logits": self.weight * torch.tensor([1.0, 0.0]).expand(len(row), 2)}


class TakesAnything(Classifier):
    def forward(self, row, **kwargs):
        return super().forward(row)


def find_fault():
    data = [row | {"labels": 0} for row in rows(4)]
    got, expected = (
        trained(
            model, data, label_smoothing_factor=0.1, gradient_accumulation_steps=4
        ).weight.item()
        for model in (TakesAnything(), Classifier())
    )
    if abs(got - expected) > 1e-6:
        return f"the update is {got / expected:.3g} times that of a model without **kwargs"


if __name__ == "__main__":
    run(find_fault)
