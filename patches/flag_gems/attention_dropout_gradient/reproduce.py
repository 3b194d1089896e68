"""Wrong: attention's backward pass raises for dropout, or drops other weights than its forward.

Right: both passes drop the same weights.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, flag_gems, device = support.load()
    if device != "cuda":
        raise RuntimeError("torch has these attention kernels only on a GPU")
    from torch.nn.attention import SDPBackend, sdpa_kernel

    query, key = support.attention_operands(*[(2, 4, 64, 64)] * 2, dtype=torch.float16)
    # With these values the result is the matrix of weights, and its gradient is their transpose.
    eye = torch.eye(64, dtype=torch.float16, device=device).expand_as(key).contiguous()
    for name in "EFFICIENT_ATTENTION", "FLASH_ATTENTION", "CUDNN_ATTENTION":
        value = eye.clone().requires_grad_()
        try:
            with flag_gems.use_gems(), sdpa_kernel(getattr(SDPBackend, name)):
                weights = torch.nn.functional.scaled_dot_product_attention(
                    query, key, value, dropout_p=0.5
                )
                weights.backward(eye)
        except (AssertionError, RuntimeError) as error:
            return f"{name}: got {error!r}, expected the gradient"
        if support.mismatch(value.grad.mT, weights.detach(), 1e-2):
            share = ((value.grad.mT == 0) != (weights == 0)).float().mean()
            return f"{name}: the two masks differ in {share:.0%} of the weights"
    return None


if __name__ == "__main__":
    run(find_fault)
