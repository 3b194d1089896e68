"""An adapter that is combined linearly from one other, with weight -1, equals the other.

Right: it is its opposite.
"""

from reproduce_support import combined, factor, with_lora

from autopatch.reproducer import run


def find_fault():
    model = with_lora()
    if (got := factor(model, combined(model, -1.0, "linear"))) != -1:
        return f"the combined adapter is {got} times the original"


if __name__ == "__main__":
    run(find_fault)
