"""Optimizer.load_state_dict rounds float32 state to the dtype of bfloat16 parameters.

Right: state that an optimizer keeps in float32 comes back as it was saved.
"""

import copy

from autopatch.reproducer import run


def find_fault():
    import torch

    def build():
        weight = torch.nn.Parameter(torch.ones(4, dtype=torch.bfloat16))
        return weight, torch.optim.NAdam([weight])

    weight, opt = build()
    for _ in range(3):
        weight.grad = torch.ones_like(weight)
        opt.step()
    expected = opt.state[weight]["mu_product"]
    if expected.dtype != torch.float32:
        raise RuntimeError("this state is not kept in float32")
    saved = copy.deepcopy(opt.state_dict())
    weight, opt = build()
    opt.load_state_dict(saved)
    got = opt.state[weight]["mu_product"]
    if got.item() != expected.item():
        return f"got {got.item()} as {got.dtype}, saved {expected.item()} as {expected.dtype}"


if __name__ == "__main__":
    run(find_fault)
