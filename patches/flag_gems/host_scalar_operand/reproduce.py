"""Wrong: arithmetic with a scalar tensor that is on the host raises.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    if device != "cuda":
        raise RuntimeError("this needs a device besides the host")
    scalar = torch.tensor(4.0)
    for x in support.numbers(2, 3) + 0.5, support.numbers(2)[0]:
        for operator in torch.div, torch.sub, torch.add, torch.mul, torch.lt:
            for operands in (x, scalar), (scalar, x):
                if fault := support.disagreement(operator, *operands, errors=ValueError):
                    return f"{operator.__name__}: {fault}"
    return None


if __name__ == "__main__":
    run(find_fault)
