"""Wrong: `linear` of a transposed batch raises, and so does its backward pass.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x, weight = support.numbers(2, 4, 3).mT, support.numbers(5, 4)

    def transposed_result(x, weight):
        return torch.nn.functional.linear(x, weight).transpose(0, 1)

    return support.disagreement(
        support.gradients, transposed_result, x, weight, errors=RuntimeError
    )


if __name__ == "__main__":
    run(find_fault)
