"""What the torch patches do in CUDA graphs and in Triton kernels. It needs a GPU."""

import pytest

torch = pytest.importorskip("torch")

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def captured(function):
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        function()
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph):
        result = function()
    return graph, result


def test_a_captured_step_follows_the_schedule():
    weight = torch.nn.Parameter(torch.zeros(2, device="cuda"))
    weight.grad = torch.ones_like(weight)
    optimizer = torch.optim.Adam([weight], lr=torch.tensor(1.0, device="cuda"), capturable=True)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, patience=0)
    graph, _ = captured(optimizer.step)
    for _ in range(2):
        schedule.step(1.0)
    before = weight[0].item()
    graph.replay()
    assert before - weight[0].item() == pytest.approx(0.1, rel=1e-3)


def test_an_encoder_with_a_bias_can_be_captured():
    layer = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True).cuda().eval()
    tokens, bias = torch.randn(2, 6, 16, device="cuda"), torch.randn(6, 6, device="cuda")
    expected = layer(tokens, bias).detach()
    with torch.no_grad():
        torch.testing.assert_close(layer(tokens, bias), expected, atol=1e-4, rtol=1e-4)
        graph, got = captured(lambda: layer(tokens, bias))
    graph.replay()
    torch.testing.assert_close(got, expected, atol=1e-4, rtol=1e-4)


def test_a_float16_division_can_be_captured():
    x = torch.tensor([1e-5, 2.0], dtype=torch.float16, device="cuda")
    graph, got = captured(lambda: 1e-3 / x)
    graph.replay()
    torch.testing.assert_close(got, (1e-3 / x.double()).half(), atol=0, rtol=4e-3)


def test_float16_attention_with_its_own_scale_and_axis_compiles():
    def attend(q, k, v, bias):
        own_scale = (q @ k.transpose(-2, -1) / 16.0 + bias).softmax(-1) @ v
        return own_scale, (k @ q.transpose(-2, -1) / 4.0).softmax(-2) @ v

    shapes = [(2, 4, 8, 16)] * 3 + [(2, 1, 8, 8)]
    inputs = [torch.randn(shape, dtype=torch.float16, device="cuda") for shape in shapes]
    torch.testing.assert_close(torch.compile(attend)(*inputs), attend(*inputs), atol=2e-2, rtol=0)


def test_flash_attention_keeps_its_dropout_mask_under_a_budget():
    import torch._functorch.config

    def attend(q, v):
        return torch.nn.functional.scaled_dot_product_attention(q, q, v, dropout_p=0.5)

    q = torch.zeros(1, 1, 64, 64, dtype=torch.float16, device="cuda")
    v = torch.eye(64).to(q)[None, None].requires_grad_()
    with torch._functorch.config.patch(activation_memory_budget=0.0):
        weights = torch.compile(attend)(q, v)
        weights.backward(v.detach())
    torch.testing.assert_close(v.grad, weights.detach().mT)


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
def test_a_triton_kernel_keeps_explicit_roundings(half):
    def errors(x):
        low = torch.empty_like(x, dtype=half).copy_(x * 2)
        return x - x.to(half).float(), x * 2 - low, low, (x * 4).to(half).float().amax(-1)

    x = torch.randn(64, 64, device="cuda") * 100
    x[0, :4] = torch.tensor([torch.inf, torch.nan, 1e-7, 1e5])
    got = torch.compile(errors, dynamic=False)(x)
    torch.testing.assert_close(got, errors(x), atol=0, rtol=0, equal_nan=True)


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_a_compiled_encoder_follows_the_values_of_its_mask(mode):
    layer = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True).cuda().eval()
    tokens, bias = torch.randn(2, 6, 16, device="cuda"), torch.randn(6, 6, device="cuda")
    hiding, compiled = torch.full_like(bias, -torch.inf).triu(1), torch.compile(layer, mode=mode)
    for mask in (hiding, hiding, hiding, bias, hiding):
        expected = layer(tokens, mask).detach()
        with torch.no_grad():
            torch.testing.assert_close(compiled(tokens, mask), expected, atol=1e-4, rtol=1e-4)
