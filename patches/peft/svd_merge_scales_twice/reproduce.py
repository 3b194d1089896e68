"""An adapter that is combined by svd from one other, with weight 1, is twice as strong.

Right: it equals the other.
"""

from reproduce_support import combined, factor, with_lora

from autopatch.reproducer import run


def find_fault():
    model = with_lora(lora_alpha=8)
    if (got := factor(model, combined(model, 1.0, "svd"))) != 1:
        return f"the combined adapter is {got} times the original"


if __name__ == "__main__":
    run(find_fault)
