"""Wrong: `cumsum(out=column)` and `column.zero_()` write along the row.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, _ = support.load()
    x, table = support.numbers(4), support.numbers(4, 6)

    def after(write):
        copy = table.clone()
        write(copy[:, 1])
        return copy

    return support.disagreement(
        after, lambda column: torch.cumsum(x, 0, out=column)
    ) or support.disagreement(after, torch.Tensor.zero_)


if __name__ == "__main__":
    run(find_fault)
