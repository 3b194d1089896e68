"""Wrong: the gradients of `batch_norm`, where torch runs the forward pass with cuDNN.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    x, weight = support.numbers(3, 2, 2, 2), support.numbers(2) + 3

    def normalized(x, weight):
        return torch.nn.functional.batch_norm(x, None, None, weight, weight.detach(), True)

    if device == "cuda":
        return support.disagreement(support.gradients, normalized, x, weight)
    if not hasattr(flag_gems, "cudnn_batch_norm_backward"):
        return None
    # The CPU has no cuDNN. Its own forward pass saves the same two statistics.
    _, *saved = torch.native_batch_norm(x, weight, None, None, None, True, 0.1, 1e-5)
    gradient = x.flip(0).square()
    got = flag_gems.cudnn_batch_norm_backward(x, gradient, weight, None, None, *saved, 1e-5)
    expected = torch.ops.aten.native_batch_norm_backward(
        gradient, x, weight, None, None, *saved, True, 1e-5, [True] * 3
    )
    return support.mismatch(got, expected)


if __name__ == "__main__":
    run(find_fault)
