"""The patches of single torch functions give the right result on each route."""

import math
import pickle

import pytest

torch = pytest.importorskip("torch")

DIVISOR = torch.tensor([[1e-5, -6e-8, 3.0], [6e4, 0.0, math.inf]], dtype=torch.float16)
needs_jit = pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="TorchScript is gone")


def divide(x):
    return 1e-3 / x


def assert_is_quotient(got, number=1e-3):
    expected = (number / DIVISOR.double()).half()
    torch.testing.assert_close(got, expected, rtol=4e-3, atol=0, equal_nan=True)


@pytest.mark.parametrize("number", [1e-3, 0, 0.0, False, 2, -1e3])
def test_number_over_float16_is_the_rounded_quotient(number):
    assert_is_quotient(number / DIVISOR, number)
    assert_is_quotient(DIVISOR.__rdiv__(other=number), number)


def test_numpy_scalar_over_float16_is_the_rounded_quotient():
    assert_is_quotient(pytest.importorskip("numpy").float32(1e-3) / DIVISOR)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    "transform",
    [
        torch.vmap,
        pytest.param(lambda function: torch.jit.trace(function, DIVISOR), marks=needs_jit),
        lambda function: torch.compile(function, backend="eager", fullgraph=True),
        lambda function: torch.compile(function, backend="aot_eager", fullgraph=True),
    ],
    ids=["vmap", "trace", "dynamo", "aot"],
)
def test_transforms_keep_the_fix(transform):
    assert_is_quotient(transform(divide)(DIVISOR))


def test_a_symbolic_number_is_fixed_too():
    compiled = torch.compile(lambda x: (len(x) - 2) / x, backend="aot_eager", dynamic=True)
    assert_is_quotient(compiled(DIVISOR), 0)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@needs_jit
def test_division_can_still_be_scripted():
    x = DIVISOR.float()
    assert torch.equal(torch.jit.script(divide)(x), divide(x))


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@needs_jit
def test_a_trace_made_with_float16_runs_with_float32():
    traced, x = torch.jit.trace(lambda x: 3.0 / x, DIVISOR), torch.tensor([1e-5, 0.7])
    torch.testing.assert_close(traced(x), x.reciprocal() * 3.0, rtol=0, atol=0)


def test_every_divisor_that_overflowed_is_mended():
    tiny = torch.arange(1, 300, dtype=torch.int16).view(torch.float16)
    torch.testing.assert_close(1e-3 / tiny, (1e-3 / tiny.double()).half(), rtol=2e-3, atol=0)


@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "float64", "int32", "complex64"])
def test_other_types_give_the_same_bits(dtype):
    x = torch.arange(1, 200).to(getattr(torch, dtype))
    torch.testing.assert_close(0.3 / x, x.reciprocal() * 0.3, rtol=0, atol=0)


def test_the_gradient_fits_where_the_square_of_the_reciprocal_does_not():
    x = torch.tensor([1e-3, -5e-4, 2.0], dtype=torch.float16, requires_grad=True)
    (1e-3 / x).sum().backward()
    torch.testing.assert_close(x.grad, (-1e-3 / x.double() ** 2).half(), rtol=4e-3, atol=0)
    assert_is_quotient(divide(DIVISOR.clone().requires_grad_()))


def test_a_division_has_a_second_derivative():
    x = torch.tensor([0.5, 2.0], dtype=torch.float16, requires_grad=True)
    (first,) = torch.autograd.grad((1 / x).sum(), x, create_graph=True)
    assert torch.autograd.grad(first.sum(), x)[0].tolist() == [16, 0.25]


def test_a_tensor_dividend_promotes_as_before():
    assert DIVISOR.__rdiv__(torch.ones(3, dtype=torch.float64)).dtype == torch.float64
    assert DIVISOR.__rtruediv__(None) is NotImplemented


def test_autocast_on_an_accelerator_still_returns_float32():
    from torch._subclasses import FakeTensorMode

    with FakeTensorMode():
        x = torch.empty(2, dtype=torch.float16, device="cuda")
        assert (1 / x).dtype == torch.float16
        torch.set_autocast_enabled("cuda", True)
        try:
            assert (1 / x).dtype == torch.float32
        finally:
            torch.set_autocast_enabled("cuda", False)
    with torch.autocast("cpu", torch.float16):
        assert_is_quotient(divide(DIVISOR))


def test_subclasses_see_one_call_of_the_public_method():
    calls = []

    class Logged(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            calls.append(function)
            return super().__torch_function__(function, types, args, kwargs)

    quotient = divide(DIVISOR.as_subclass(Logged))
    assert calls == [torch.Tensor.__rtruediv__]
    assert type(quotient) is Logged
    assert_is_quotient(quotient.as_subclass(torch.Tensor))
    assert pickle.loads(pickle.dumps(calls[0])) is torch.Tensor.__rdiv__


def mode(a, b):
    return torch.distributions.Kumaraswamy(a, b).mode


def test_kumaraswamy_mode_is_where_the_density_peaks():
    a, b = torch.tensor([[1.5], [2], [9]]).double(), torch.tensor([1.25, 3, 40]).double()
    grid = torch.linspace(0, 1, 10_001, dtype=torch.float64)[1:-1]
    density = torch.distributions.Kumaraswamy(a, b).log_prob(grid[:, None, None])
    torch.testing.assert_close(mode(a, b), grid[density.argmax(0)], rtol=0, atol=1e-4)


def test_kumaraswamy_mode_at_the_edges_of_its_domain():
    got = mode(torch.tensor([1, 2, 1, 0.5, 2, 0.5]), torch.tensor([2, 1, 1, 2, 0.5, 0.5]))
    torch.testing.assert_close(got, torch.tensor([0, 1] + [math.nan] * 4), equal_nan=True)
    assert mode(2.0, 3.0).item() == pytest.approx(0.2**0.5)


def test_kumaraswamy_mode_does_not_overflow_float16():
    large = torch.tensor(300, dtype=torch.float16)
    torch.testing.assert_close(mode(large, large), torch.tensor(301 ** (-1 / 300)).half())


def test_an_undefined_kumaraswamy_mode_spoils_no_other_gradient():
    a = torch.tensor(2.0, requires_grad=True)
    (alone,) = torch.autograd.grad(mode(a, torch.tensor(3.0)), a)
    (in_a_batch,) = torch.autograd.grad(mode(a, torch.tensor([3, 0.25]))[0], a)
    torch.testing.assert_close(in_a_batch, alone)


@pytest.mark.skipif(torch.__version__ < "2.5", reason="dynamo cannot trace its constructor")
def test_kumaraswamy_mode_compiles():
    compiled = torch.compile(mode, backend="aot_eager", fullgraph=True)
    assert compiled(torch.tensor(2.0), torch.tensor(3.0)).item() == pytest.approx(0.2**0.5)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_truncated_normal_weights_have_the_spread_that_was_asked_for(dtype):
    torch.manual_seed(0)
    weights = torch.nn.init.trunc_normal_(torch.empty(100_000, dtype=dtype), std=0.02).float()
    assert weights.std().item() == pytest.approx(0.02, rel=0.03)
    assert weights.abs().max() < 0.12


ROUTES = {
    "eager": lambda layer, inputs: layer,
    "script": lambda layer, inputs: torch.jit.script(layer),
    "trace": lambda layer, inputs: torch.jit.trace(layer, inputs),
    "compile": lambda layer, inputs: torch.compile(layer, backend="aot_eager", fullgraph=True),
    "dynamic": lambda layer, inputs: torch.compile(layer, backend="aot_eager", dynamic=True),
    "export": lambda layer, inputs: torch.export.export(layer, inputs).module(),
    "strict": lambda layer, inputs: torch.export.export(layer, inputs, strict=True).module(),
}
if not hasattr(torch.jit, "script"):
    del ROUTES["script"], ROUTES["trace"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("options", [{}, {"norm_first": True, "activation": "gelu"}])
def test_an_encoder_applies_its_attention_bias_in_inference(route, options):
    torch.manual_seed(0)
    torch.compiler.reset()
    layer = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True, **options).eval()
    tokens, hiding = torch.randn(2, 6, 16), torch.full((6, 6), -torch.inf).triu(1)
    with torch.no_grad():
        run = ROUTES[route](layer, (tokens, hiding))
    assert "ops.autopatch" not in getattr(run, "code", "")
    # Among large scores, -30 is a bias too.
    for x, mask in (
        (tokens, hiding),
        (tokens, torch.randn(6, 6)),
        (tokens * 20, hiding.clamp(-30)),
    ):
        expected = layer(x, mask).detach()
        with torch.no_grad():
            torch.testing.assert_close(run(x, mask), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("route", sorted(ROUTES.keys() & {"eager", "compile", "script"}))
def test_an_encoder_applies_a_bias_in_its_padding_mask(route):
    layer = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True)
    encoder = torch.nn.TransformerEncoder(layer, 2, enable_nested_tensor=route != "compile").eval()
    tokens, bias = torch.randn(2, 6, 16), torch.randn(2, 6)
    expected = encoder(tokens, None, bias).detach()
    with torch.no_grad():
        torch.testing.assert_close(ROUTES[route](encoder, None)(tokens, None, bias), expected)
