"""Wrong: a copy that is still queued gets the result of a later `amax`, which is being tuned.

Right: the copy has the values of its source.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    if device != "cuda":
        raise RuntimeError("the CPU has no streams")
    # This compiles the kernel, which could outlast the wait below. The tuning is for each size.
    flag_gems.amax(torch.ones(1024, 48, device=device), [1])
    x = torch.full((4096, 48), 7.0, device=device)
    source = torch.ones(4096, device=device)

    torch.cuda._sleep(2 * 10**9)
    copy = source.clone()
    del source
    flag_gems.amax(x, [1])
    return support.mismatch(copy, torch.ones_like(copy))


if __name__ == "__main__":
    run(find_fault)
