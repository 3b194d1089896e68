"""Wrong: `_grouped_mm` raises for transposed weights, and in its backward pass.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    x = support.whole_numbers(23, 32, dtype=torch.float16)
    weights = support.whole_numbers(3, 48, 32, dtype=torch.float16)
    ends = torch.tensor([8, 16, 23], dtype=torch.int32, device=device)

    def experts(x, weights):
        return torch._grouped_mm(x, weights.mT, ends)

    return support.disagreement(experts, x, weights, errors=AssertionError) or support.disagreement(
        support.gradients, experts, x, weights, errors=AssertionError
    )


if __name__ == "__main__":
    run(find_fault)
