"""Wrong: the backward pass of attention over 23 tokens raises.

Right: the gradients of the textbook formula.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    operands = support.attention_operands(*[(1, 2, 23, 16)] * 3)
    expected = support.gradients(lambda *each: support.plain_attention(*each)[0], *operands)
    backward = getattr(flag_gems, "scaled_dot_product_efficient_attention_backward", None)

    class WithoutGpu(torch.autograd.Function):
        """The CPU has no efficient attention, so this saves what that kernel would."""

        @staticmethod
        def forward(context, *operands):
            out, sums = support.plain_attention(*operands)
            context.saved = *operands, None, out.clone(), torch.nn.functional.pad(sums, (0, 9))
            return out

        @staticmethod
        def backward(context, gradient):
            options = None, None, 0.0, [True, True, True, False]
            return backward(gradient, *context.saved, *options)[:3]

    try:
        if device == "cuda":
            with flag_gems.use_gems():
                got = support.gradients(torch.nn.functional.scaled_dot_product_attention, *operands)
        else:
            got = support.gradients(WithoutGpu.apply, *operands) if backward else expected
    except AssertionError as error:
        return f"got {error!r}, expected the gradients"
    return support.mismatch(got, expected)


if __name__ == "__main__":
    run(find_fault)
