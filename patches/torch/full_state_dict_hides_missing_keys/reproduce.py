"""A strict set_model_state_dict with full_state_dict=True takes a checkpoint without a weight.

Right: it raises an error that names the weight.
"""

from reproduce_support import on_two_ranks

from autopatch.reproducer import run


def check(mesh):
    import torch
    from torch.distributed.checkpoint.state_dict import StateDictOptions, set_model_state_dict

    options = StateDictOptions(full_state_dict=True, strict=True)
    try:
        set_model_state_dict(torch.nn.Linear(3, 2), {"weight": torch.ones(2, 3)}, options=options)
    except RuntimeError as error:
        if "bias" in str(error):
            return None
        raise
    return "a strict load took a checkpoint without the bias"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
