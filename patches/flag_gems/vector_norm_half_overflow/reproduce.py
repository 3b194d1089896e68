"""Wrong: the float16 norm of 64 elements of 200 is inf.

Right: 1600.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    x = torch.full((64,), 200.0, dtype=torch.float16, device=device)
    return support.disagreement(torch.linalg.vector_norm, x)


if __name__ == "__main__":
    run(find_fault)
