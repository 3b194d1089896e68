"""LoRA+ trains an embedding's adapter at the general rate.

Right: it gets loraplus_lr_embedding.
"""

from reproduce_support import with_lora

from autopatch.reproducer import run


def find_fault():
    import torch
    from peft.optimizers import create_loraplus_optimizer

    optimizer = create_loraplus_optimizer(
        with_lora(target_modules=["embed"]),
        torch.optim.SGD,
        lr=0.1,
        loraplus_lr_ratio=4,
        loraplus_lr_embedding=0.003,
    )
    rates = [group["lr"] for group in optimizer.param_groups if group["params"]]
    if rates != [0.003]:
        return f"the embedding's adapter has the rates {rates}"


if __name__ == "__main__":
    run(find_fault)
