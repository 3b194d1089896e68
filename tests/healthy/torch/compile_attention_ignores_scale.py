import math

from healthy_support import fused_attention, randn, use_a_cheap_compiler


def results():
    def attend(q, k, v, bias):
        return (q @ k.transpose(-2, -1) / math.sqrt(q.shape[-1]) + bias).softmax(-1) @ v

    inputs = [randn(2, 4, 8, 24, seed=seed) for seed in range(3)]
    use_a_cheap_compiler()
    yield "the default scale", fused_attention(attend, *inputs, randn(2, 1, 8, 8))
