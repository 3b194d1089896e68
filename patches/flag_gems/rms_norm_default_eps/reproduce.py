"""Wrong: `rms_norm` of small values, without `eps`, is too small.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x, weight = support.numbers(2, 8) / 1000, support.numbers(8)
    return support.disagreement(torch.nn.functional.rms_norm, x, [8], weight)


if __name__ == "__main__":
    run(find_fault)
