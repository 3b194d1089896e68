"""On Hopper, the generic scalar fill gets a one-dimensional tile whatever the rank of its target.

Wrong: IndexError for a view of two or more dimensions that has gaps, such as `x[:, 1:3]`.
Right: exactly the elements of the view are filled.

Where the Hopper back end has its own fill, only direct calls reach the generic one.
"""

import importlib
import traceback

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    generic = importlib.import_module("flag_gems.ops.fill")
    dispatched = support.under_use_gems(torch.Tensor.fill_)
    routes = {"direct": generic.fill_scalar_}
    if flag_gems.fill_scalar_.__module__ == generic.__name__:
        routes["use_gems"] = dispatched
    expected = [[0.0, 0.0, 5.0, 5.0, 5.0, 0.0]] * 3
    for route, fill in routes.items():
        x = torch.zeros(3, 6, device=device)
        try:
            fill(x[:, 2:5], 5.0)
        except IndexError as error:
            if "tile_sizes" not in traceback.format_exc():
                raise
            return f"{route}: got {error!r}, expected {expected}"
        if x.tolist() != expected:
            return f"{route}: got {x.tolist()}, expected {expected}"
    return None


if __name__ == "__main__":
    run(find_fault)
