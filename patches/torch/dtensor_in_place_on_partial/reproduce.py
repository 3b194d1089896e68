"""An operation in place on the sum of a sharded tensor is dropped in silence.

Right: it takes effect, or is refused with an error.
"""

from reproduce_support import on_two_ranks, sharded, whole

from autopatch.reproducer import run


def check(mesh):
    import torch

    total = sharded(torch.ones(4), mesh).sum()
    try:
        total.clamp_(max=1.0)
    except RuntimeError as error:
        if "in-place" in f"{error} {error.__cause__}":
            return None
        raise
    if (got := whole(total).item()) != 1:
        return f"clamped to at most 1, the sum is {got}"


def find_fault():
    return on_two_ranks(check)


if __name__ == "__main__":
    run(find_fault)
