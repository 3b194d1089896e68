"""DARE at density 0.5 leaves the weights that it keeps as they were.

Right: it doubles them, so that the mean stays.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from peft.utils.merge_utils import dare_linear

    torch.manual_seed(0)
    kept = dare_linear([torch.ones(64)], torch.ones(1), density=0.5).max().item()
    if kept != 2:
        return f"a kept weight of 1 became {kept}"


if __name__ == "__main__":
    run(find_fault)
