import torch
from healthy_support import fused_attention, randn, use_a_cheap_compiler


def results():
    def tokens_first(*inputs):
        q, k, v = (each.transpose(1, 2) for each in inputs)
        return (q @ k.transpose(-2, -1) / 3.0).softmax(3) @ v

    def without_heads(q, k, v):
        weights = torch.bmm(q, k.transpose(1, 2)).softmax(-1)
        return torch.bmm(torch.nn.functional.dropout(weights, 0.0), v)

    inputs = [randn(2, 8, 8, 16, seed=seed) for seed in range(3)]
    use_a_cheap_compiler()
    yield "tokens first", fused_attention(tokens_first, *inputs)
    yield "without heads", fused_attention(without_heads, *(each[0].clone() for each in inputs))
