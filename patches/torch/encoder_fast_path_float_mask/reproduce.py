"""TransformerEncoderLayer treats an additive attention bias as a boolean mask in inference.

Right: in eval mode the output is the same with and without torch.no_grad().
"""

from autopatch.reproducer import run


def find_fault():
    import torch

    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True).eval()
    tokens = torch.randn(2, 6, 16)
    place = torch.arange(6.0)
    distance_bias = -0.1 * (place[:, None] - place).abs()
    expected = layer(tokens, src_mask=distance_bias).detach()
    with torch.no_grad():
        got = layer(tokens, src_mask=distance_bias)
    if not torch.allclose(got, expected, atol=1e-4):
        return f"under no_grad the output is off by {(got - expected).abs().max():.3g}"


if __name__ == "__main__":
    run(find_fault)
