"""Wrong: the gradients of float16 norms, for data around 1000, are off by a tenth.

Right: those of the same data in float32.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    # The mean, 1000.75, lies halfway between two float16 numbers.
    x = torch.tensor([[1000, 1000, 1000.5, 1002.5]], device=device)

    def batch_norm(x):
        running = x.new_zeros(1), x.new_ones(1)
        return torch.native_batch_norm(x.t(), None, None, *running, True, 0.1, 1e-5)[0]

    for norm in lambda x: torch.layer_norm(x, [4]), batch_norm:
        (expected,) = support.gradients(norm, x)
        with flag_gems.use_gems():
            (got,) = support.gradients(norm, x.half())
        if fault := support.mismatch(got.float(), expected, 1e-2):
            return fault
    return None


if __name__ == "__main__":
    run(find_fault)
