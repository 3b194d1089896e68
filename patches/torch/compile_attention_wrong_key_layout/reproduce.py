"""torch.compile fuses attention whatever axes its permutations and its softmax name.

Right: the compiled output equals the eager one, also when heads and tokens are equal in number.
"""

from reproduce_support import DEVICE, empty_compile_cache, graph_passes

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch

    def keys_permuted_at_once(q, k, v):
        scores = q.transpose(1, 2) @ k.permute(0, 2, 3, 1)
        return (scores * 0.25).softmax(-1) @ v.transpose(1, 2)

    def softmax_over_queries(q, k, v):
        return (q @ k.transpose(-2, -1) / 4.0).softmax(-2) @ v

    if DEVICE == "cuda":
        torch.set_float32_matmul_precision("high")  # Only then is float32 attention fused there.
    torch.manual_seed(0)
    args = [torch.randn(2, 8, 8, 16, device=DEVICE) for _ in range(3)]
    for attend in (keys_permuted_at_once, softmax_over_queries):
        with torch.no_grad():
            got, expected = torch.compile(attend, backend=graph_passes)(*args), attend(*args)
        if not torch.allclose(got, expected, atol=1e-2):
            return f"{attend.__name__} is off by {(got - expected).abs().max():.3g}"


if __name__ == "__main__":
    run(find_fault)
