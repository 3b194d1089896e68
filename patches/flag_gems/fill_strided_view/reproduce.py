"""Hopper `fill_` writes numel() consecutive elements, whatever the strides of its target.

Wrong: filling a slice overwrites its neighbours and leaves part of the slice as it was.
Right: exactly the elements of the view change.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    seven = torch.tensor(7.0, device=device)
    shaped = torch.empty(4, 2, device=device)
    dispatched = support.under_use_gems(torch.Tensor.fill_)
    fills = {
        "fill_scalar_": lambda view: flag_gems.fill_scalar_(view, 7.0),
        "fill_tensor_": lambda view: flag_gems.fill_tensor_(view, seven),
        "use_gems, number": lambda view: dispatched(view, 7.0),
        "use_gems, tensor": lambda view: dispatched(view, seven),
    }
    if hasattr(flag_gems, "fill_tensor_out"):
        fills["fill_tensor_out"] = lambda view: flag_gems.fill_tensor_out(shaped, seven, out=view)
    expected = [[0.0, 7.0, 7.0, 0.0, 0.0]] * 4
    for name, fill in fills.items():
        x = torch.zeros(4, 5, device=device)
        fill(x[:, 1:3])
        if x.tolist() != expected:
            return f"{name}: got {x.tolist()}, expected {expected}"
    return None


if __name__ == "__main__":
    run(find_fault)
