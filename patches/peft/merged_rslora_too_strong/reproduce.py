"""An adapter that is combined from one with use_rslora, with weight 1, is stronger.

Right: it equals the other.
"""

from reproduce_support import combined, factor, with_lora

from autopatch.reproducer import run


def find_fault():
    model = with_lora(use_rslora=True)
    if (got := factor(model, combined(model, 1.0, "cat"))) != 1:
        return f"the combined adapter is {got} times the original"


if __name__ == "__main__":
    run(find_fault)
