"""The operators that only whole models reach, on forms of call that the model sweep leaves out."""

import pytest
import reproduce_support as support
from reproduce_support import attention_operands, disagreement, gradients, mismatch, numbers

torch, gems, device = support.load()
F = torch.nn.functional

on_gpu = pytest.mark.skipif(device == "cpu", reason="needs a GPU")


def replaced(name):
    return pytest.mark.skipif(not hasattr(gems, name), reason=f"this FlagGems has no {name}")


def with_gradients(function, *tensors):
    return [function(*tensors).float(), *(each.float() for each in gradients(function, *tensors))]


# Queries, keys, query heads, key heads, the width of keys and of values, and the kind of mask.
ATTENTION = {
    "odd length": (23, 23, 4, 4, 32, 32, None),
    "as many heads as tokens": (8, 8, 8, 8, 32, 32, "causal"),
    "many tiles": (150, 150, 2, 2, 64, 64, "causal"),
    "cross": (11, 150, 2, 2, 64, 64, None),
    "split keys": (3, 1100, 2, 2, 64, 64, None),
    "one query": (1, 1100, 4, 2, 64, 64, None),
    "grouped": (23, 23, 4, 2, 32, 32, "causal"),
    "width 40": (23, 23, 2, 2, 40, 40, None),
    "width 8": (23, 23, 2, 2, 8, 8, None),
    "narrower values": (23, 23, 2, 2, 48, 32, "causal"),
    "bias": (23, 23, 4, 4, 32, 32, "bias"),
    "left padding": (150, 150, 2, 2, 64, 64, "padding"),
}


@on_gpu
@pytest.mark.parametrize("case", ATTENTION)
@pytest.mark.parametrize("backend", ["EFFICIENT", "FLASH", "CUDNN"])
def test_fused_attention(backend, case):
    from torch.nn.attention import SDPBackend, sdpa_kernel

    queries, keys, count, key_count, width, value_width, kind = ATTENTION[case]
    dtype = torch.float32 if backend == "EFFICIENT" else torch.float16
    shapes = (count, queries, width), (key_count, keys, width), (key_count, keys, value_width)
    operands = attention_operands(*[(2, *shape) for shape in shapes], dtype=dtype)
    operands[2] = operands[2].contiguous()
    options = {"is_causal": kind == "causal", "enable_gqa": count != key_count}
    if kind == "bias":
        operands += [attention_operands((1, count, queries, keys), dtype=dtype)[0].contiguous()]
    if kind == "padding":
        options["attn_mask"] = (torch.arange(keys, device=device) >= 140).expand(2, 1, queries, -1)

    def attention(*operands):
        with sdpa_kernel(getattr(SDPBackend, f"{backend}_ATTENTION")):
            return F.scaled_dot_product_attention(*operands, **options)

    try:
        expected = with_gradients(attention, *operands)
    except RuntimeError as error:
        pytest.skip(f"torch's own kernel refuses this: {error}")
    with gems.use_gems():
        got = with_gradients(attention, *operands)
    for mine, right in zip(got, expected, strict=True):
        assert (mine - right).norm() < (1e-4 if dtype == torch.float32 else 1e-2) * right.norm()


@on_gpu
def test_a_causal_mask_that_is_aligned_to_the_last_key():
    from torch.nn.attention.bias import causal_lower_right

    def attention(*operands):
        return F.scaled_dot_product_attention(*operands, causal_lower_right(5, 23))

    for dtype in torch.float32, torch.float16:
        operands = attention_operands((1, 2, 5, 32), *[(1, 2, 23, 32)] * 2, dtype=dtype)
        expected = with_gradients(attention, *operands)
        with gems.use_gems():
            got = with_gradients(attention, *operands)
        assert mismatch(got, expected, 2e-2) is None


def test_attention_broadcasts_a_mask_and_gives_zeros_without_a_key():
    query, key, value = attention_operands(*[(2, 2, 3, 128)] * 3)
    mask = numbers(1, 1, 3, 3) / 2
    mask[..., 0, :] = -torch.inf
    got = gems.scaled_dot_product_attention(query, key, value.contiguous(), mask)
    assert mismatch(got, support.plain_attention(query, key, value, mask)[0].nan_to_num()) is None


@replaced("group_mm")
@pytest.mark.parametrize("dtype", [torch.float32, pytest.param(torch.bfloat16, marks=on_gpu)])
@pytest.mark.parametrize(
    "layout",
    [lambda w: w[:, :16], lambda w: w.mT.contiguous().mT[:, :16], lambda w: w[:, :16].contiguous()],
    ids=["slice", "slice of a transpose", "row-major"],
)
def test_experts_in_any_layout_and_one_without_tokens(layout, dtype):
    x = support.whole_numbers(24, 16, dtype=dtype)
    weights = layout(support.whole_numbers(3, 32, 8, dtype=dtype))
    ends = torch.tensor([8, 8, 24], dtype=torch.int32, device=device)
    assert disagreement(torch._grouped_mm, x, weights, ends) is None


@pytest.mark.parametrize(
    "function",
    [
        lambda x, weight: F.linear(x, weight, weight[:, 1]),
        lambda x, weight: F.linear(x, weight, weight[0, 0]),
        lambda x, weight: F.linear(x, weight[0]),
        pytest.param(lambda x, weight: F.linear(x.double(), weight.double()), marks=on_gpu),
    ],
    ids=["strided bias", "scalar bias", "vector weight", "float64"],
)
@replaced("linear")
def test_linear_takes_torchs_operands(function):
    assert disagreement(with_gradients, function, numbers(2, 3, 4), numbers(5, 4)) is None


def test_batch_norm_of_more_samples_than_a_tile_holds():
    x = numbers(2050, 1, 9) / 1000
    x[2048:] += 3000
    arguments = x, None, None, None, None, True, 0.1, 1e-5
    assert disagreement(lambda: torch.native_batch_norm(*arguments)[1:]) is None


@on_gpu
@pytest.mark.parametrize("shape", [(6, 4), (3, 4, 2, 2)], ids=str)
def test_batch_norm_of_bfloat16_with_float32_parameters(shape):
    def normalized(x, weight):
        return F.batch_norm(x, None, None, weight, weight, True)

    # torch's own kernel rounds each product to bfloat16 here, so float32 is the reference.
    x, weight = numbers(*shape), numbers(4)
    with gems.use_gems():
        got = gradients(normalized, x.bfloat16(), weight)[1]
    assert mismatch(got, gradients(normalized, x, weight)[1]) is None


@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
def test_rms_norm_takes_torchs_eps(dtype, weighted):
    x = (numbers(2, 8) / 1000).to(dtype)
    weight = torch.ones_like(x[0]) if weighted else None
    assert disagreement(F.rms_norm, x, [8], weight) is None
    assert disagreement(F.rms_norm, x, [8], weight, 1e-5) is None


@replaced("_fused_adam_")
@on_gpu
def test_fused_adam_of_bfloat16():
    def stepped():
        weight = torch.nn.Parameter(numbers(6, dtype=torch.bfloat16))
        weight.grad = weight.detach().flip(0)
        torch.optim.Adam([weight], lr=0.5, fused=True).step()
        return weight.detach()

    assert disagreement(stepped) is None
