"""Wrong: `argmax` along three rows does not compile.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    from triton.errors import TritonError

    return support.disagreement(torch.argmax, support.numbers(3, 4), 0, errors=TritonError)


if __name__ == "__main__":
    run(find_fault)
