"""nn.init.trunc_normal_ puts weights at the bound, 100 standard deviations from the mean.

Right: of 10,000 bfloat16 weights with a standard deviation of 0.02, none is beyond 0.2.
"""

from autopatch.reproducer import run


def find_fault():
    import torch

    torch.manual_seed(0)
    weights = torch.nn.init.trunc_normal_(torch.empty(10_000, dtype=torch.bfloat16), std=0.02)
    if outliers := int((weights.abs() > 0.2).sum()):
        return f"{outliers} of 10000 weights are outliers, down to {weights.min()}"


if __name__ == "__main__":
    run(find_fault)
