"""torch.compile fuses hand-written attention and loses its scale.

Right: the scores are divided by the number that the model gives.
"""

from reproduce_support import DEVICE, empty_compile_cache, graph_passes

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch

    def attend(q, k, v, bias):
        scores = q @ k.transpose(-2, -1) / 16.0
        return (scores + bias).softmax(-1) @ v

    if DEVICE == "cuda":
        torch.set_float32_matmul_precision("high")  # Only then is float32 attention fused there.
    torch.manual_seed(0)
    shapes = [(2, 4, 8, 16)] * 3 + [(2, 1, 8, 8)]
    args = [torch.randn(shape, device=DEVICE) for shape in shapes]
    with torch.no_grad():
        got, expected = torch.compile(attend, backend=graph_passes)(*args), attend(*args)
    if not torch.allclose(got, expected, atol=1e-2):
        return f"the compiled output is off by {(got - expected).abs().max():.3g}"


if __name__ == "__main__":
    run(find_fault)
