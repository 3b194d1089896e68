"""Offloading a block removes one of its buffers from the state dict.

Right: the state dict has the same keys as before.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from accelerate import cpu_offload

    model = torch.nn.Sequential(torch.nn.Linear(2, 2))
    model.register_buffer("scale", torch.ones(1))
    model[0].register_buffer("scale", torch.ones(1), persistent=False)
    keys = set(model.state_dict())
    cpu_offload(model, "cpu", offload_buffers=True, preload_module_classes=["Sequential"])
    if lost := keys - set(model.state_dict()):
        return f"the state dict lost {lost}"


if __name__ == "__main__":
    run(find_fault)
