"""Wrong: without running statistics, `batch_norm` overwrites its input.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x = support.numbers(4, 2, 4)

    def input_afterwards():
        copy = x.clone()
        torch.native_batch_norm(copy, None, None, None, None, True, 0.1, 1e-5)
        return copy

    return support.disagreement(input_afterwards)


if __name__ == "__main__":
    run(find_fault)
