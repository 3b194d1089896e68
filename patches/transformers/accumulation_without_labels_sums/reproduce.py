"""A model that takes **kwargs, on batches without labels, gets the sum of a group's gradients.

Right: it gets their mean.
"""

from reproduce_support import Slope, rows, trained

from autopatch.reproducer import run


class TakesAnything(Slope):
    def forward(self, row, **kwargs):
        return super().forward(row)


def find_fault():
    got, expected = (
        trained(model, rows(4), gradient_accumulation_steps=4).weight.item()
        for model in (TakesAnything(), Slope())
    )
    if got != expected:
        return f"the update is {got / expected} times that of a model without **kwargs"


if __name__ == "__main__":
    run(find_fault)
