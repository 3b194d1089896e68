"""Compiled torch code agrees with eager code, and never comes from another run's cache."""

import runpy
import subprocess
import sys

import pytest
from sandbox import ROOT, clean_environment, write

torch = pytest.importorskip("torch")

SUPPORT = runpy.run_path(str(ROOT / "patches/torch/reproduce_support.py"))


@pytest.fixture(scope="module")
def cheap_compiler():
    """One folder for all tests, since inductor remembers where it has written its headers."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", "")  # So that it is put back afterwards.
        with SUPPORT["empty_compile_cache"]():
            yield


def own_scale(q, k, v, bias):
    return (q @ k.transpose(-2, -1) / 16.0 + bias).softmax(-1) @ v


def over_queries(q, k, v, bias):
    return (q @ k.transpose(-2, -1) / 4.0).softmax(-2) @ v


def other_heads(q, k, v, bias):
    q, k, v = (each.permute(2, 0, 1, 3) for each in (q, k, v))
    return (q @ k.transpose(-2, -1) / 4.0).softmax(-1) @ v


@pytest.mark.parametrize("attend", [own_scale, over_queries, other_heads])
def test_attention_trains_as_it_does_eagerly(attend, cheap_compiler):
    torch.manual_seed(0)
    qkv = [torch.randn(8, 8, 8, 16, requires_grad=True) for _ in range(3)]
    bias = torch.randn(8, 1, 8, 8)

    def output_and_gradients(function):
        output = function(*qkv, bias)
        return output, torch.autograd.grad(output.square().sum(), qkv)

    got = output_and_gradients(torch.compile(attend, backend=SUPPORT["graph_passes"]))
    torch.testing.assert_close(got, output_and_gradients(attend), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
@pytest.mark.parametrize("budget", [0.0, 0.1])
def test_the_backward_uses_the_dropout_mask_of_the_forward(backend, budget, cheap_compiler):
    import torch._functorch.config

    torch.compiler.reset()
    x = torch.ones(500, requires_grad=True)
    with torch._functorch.config.patch(activation_memory_budget=budget):
        output = torch.compile(lambda x: torch.dropout(x, 0.5, True).sin(), backend=backend)(x)
        output.sum().backward()
    assert torch.equal(output == 0, x.grad == 0)


def keeps_the_rounding_of_a_copy(x):
    low = torch.empty_like(x, dtype=torch.bfloat16).copy_(x * 2)
    return x * 2 - low


def test_explicit_roundings_are_kept(cheap_compiler):
    def errors(x):
        through_a_view = x - (x * 4).half().view(8, 8).float().flatten() / 4
        return x - x.bfloat16(), x == x.half(), through_a_view, keeps_the_rounding_of_a_copy(x)

    x = torch.linspace(100, 101, 64)
    torch.testing.assert_close(torch.compile(errors)(x), errors(x), rtol=0, atol=0)


class Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, weight):
        ctx.save_for_backward(x)
        return x @ weight

    @staticmethod
    def backward(ctx, gradient):
        return None, ctx.saved_tensors[0].T @ gradient


def gradients_around_an_island(transform, product=torch.mm, is_backward_inside=False):
    def net(x, first, second):
        hidden = (x @ first).float()
        with torch.autocast("cpu", enabled=False):
            island = product(x, second)
        return hidden * island

    torch.manual_seed(0)
    x, *weights = (torch.randn(8, 8, requires_grad=bool(n)) for n in range(3))
    with torch.autocast("cpu"):
        loss = transform(net)(x, *weights).sum()
    with torch.autocast("cpu", enabled=is_backward_inside):
        return torch.autograd.grad(loss, weights)


def aot(function, **options):
    torch.compiler.reset()
    return torch.compile(function, backend="aot_eager", **options)


@pytest.mark.parametrize("product", [torch.mm, lambda x, weight: Product.apply(x, weight)])
def test_each_gradient_has_the_precision_of_its_forward(product):
    expected = gradients_around_an_island(lambda net: net, product)
    torch.testing.assert_close(gradients_around_an_island(aot, product), expected, rtol=0, atol=0)


@pytest.mark.skipif(torch.__version__ < "2.9", reason="the setting came with 2.9")
def test_a_program_can_still_ask_for_a_backward_under_autocast():
    import torch._functorch.config

    expected = gradients_around_an_island(lambda net: net, is_backward_inside=True)
    with torch._functorch.config.patch(backward_pass_autocast="same_as_forward"):
        got = gradients_around_an_island(aot, is_backward_inside=True)
    torch.testing.assert_close(got, expected, rtol=0, atol=0)


def block_of_a_new_class():
    """A class that has had no hook in this process."""

    class Layer(torch.nn.Module):
        def forward(self, x):
            return x * 2

    class Block(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = torch.nn.ModuleList([Layer()])

        def forward(self, x):
            return self.layers[0](x).sin()

    return Block


@pytest.mark.parametrize("method", ["register_forward_hook", "register_forward_pre_hook"])
def test_a_hook_that_comes_and_goes_compiles_once(method):
    from torch._dynamo.testing import CompileCounter

    block, x, counter = block_of_a_new_class()(), torch.ones(2), CompileCounter()
    torch.compiler.reset()
    compiled = torch.compile(block, backend=counter)

    def hook(module, *arguments):
        return x + 5

    for _ in range(3):
        assert torch.equal(compiled(x), (x * 2).sin())
        with getattr(block.layers[0], method)(hook):
            assert torch.equal(compiled(x), block(x))
    if torch.__version__ >= "2.5":  # Before that, dynamo compiles again for each new hook.
        assert counter.frame_count == 2


@pytest.mark.parametrize("is_early", [True, False])
def test_a_hook_runs_in_a_block_that_reuses_compiled_code(is_early):
    kind, x = block_of_a_new_class(), torch.ones(2)
    first, second = kind(), kind()
    torch.compiler.reset()
    compiled = [torch.compile(each, backend="eager") for each in (first, second)]
    if not is_early:
        assert torch.equal(compiled[0](x), compiled[1](x))
    second.layers[0].register_forward_hook(lambda module, args, output: output + 1)
    assert torch.equal(compiled[0](x), first(x)) and torch.equal(compiled[1](x), second(x))


def test_compiled_code_can_register_a_hook():
    block, x = block_of_a_new_class()(), torch.ones(2)
    compiled = aot(block)
    compiled(x)

    @torch.compile(backend="eager")
    def register(x):
        block.layers[0].register_forward_hook(lambda module, args, output: output + 1)
        return x + 1

    register(x)
    assert torch.equal(compiled(x), (x * 2 + 1).sin())


@pytest.mark.filterwarnings("ignore")
def test_a_late_backward_hook_runs():
    block, x = block_of_a_new_class()(), torch.ones(2, requires_grad=True)
    compiled = aot(block)
    compiled(x)
    block.layers[0].register_full_backward_hook(lambda module, inputs, outputs: (inputs[0] * 0,))
    assert not torch.autograd.grad(compiled(x).sum(), x)[0].any()


class StraightThrough(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(x):
        return (x * LEVELS[0]).round()

    @staticmethod
    def setup_context(ctx, inputs, output):
        pass

    @staticmethod
    def backward(ctx, gradient):
        return gradient


LEVELS = [1]


def refused_from(release):
    return pytest.mark.skipif(torch.__version__ >= release, reason="torch raises an error for it")


@pytest.mark.skipif(torch.__version__ < "2.6", reason="dynamo cannot trace such a function")
@pytest.mark.parametrize(
    "transform",
    [
        torch.func.grad,
        lambda f: lambda x: torch.func.vjp(f, x)[1](torch.ones(()))[0],
        pytest.param(lambda f: torch.vmap(torch.func.grad(f)), marks=refused_from("2.15")),
        lambda f: torch.func.grad(lambda x: torch.vmap(f)(x).sum()),
    ],
    ids=["grad", "vjp", "vmap of grad", "grad of vmap"],
)
def test_transforms_use_a_custom_backward_and_see_what_the_forward_reads(transform):
    gradient = transform(lambda x: StraightThrough.apply(x).square().sum())
    compiled, x = aot(gradient, fullgraph=True), torch.tensor([0.7, 1.2])
    for LEVELS[0] in (1, 4):
        assert torch.equal(compiled(x), gradient(x))


@pytest.mark.parametrize(
    "function",
    [
        lambda x, number: x.sub(number, alpha=3),
        lambda x, number: x.clone().add_(number, alpha=2),
        pytest.param(lambda x, n: torch.add(x, n, alpha=n * 2), marks=refused_from("2.14")),
        lambda x, number: torch.div(x, number, rounding_mode="floor"),
    ],
)
def test_options_survive_a_changing_float(function):
    compiled, x = aot(function), torch.linspace(-3, 7, 6)
    for number in (0.5, 1.5, 2.5, 3.5):
        torch.testing.assert_close(compiled(x, number), function(x, number))


# Dynamo records `softsign` as one call, so its graph is the same with the edit and without it.
OWN_EDIT = """
from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=2", tested="99")
patch.edit("torch.nn.functional", "input / (input.abs() + 1)", "input @ input", within="softsign")
"""
CACHED_RUN = """
import torch, torch._functorch.config, torch._inductor.config
from torch._dynamo.utils import counters

torch._inductor.config.fx_graph_cache = True
torch._inductor.config.cpp.vec_isa_ok = False
for config, name, value in (
    (torch._functorch.config, "enable_autograd_cache", True),
    (torch._inductor.config, "cpp_cache_precompile_headers", False),
):
    if hasattr(config, name):
        setattr(config, name, value)

x = torch.ones(2, 2)
softsign = torch.compile(lambda x: torch.nn.functional.softsign(x))(x)[0, 0].item()
torch.compile(lambda x: x @ x @ x)(x)  # The edit does not touch this graph.
print(softsign, counters["inductor"]["fxgraph_cache_hit"])
"""


@pytest.fixture
def cached_run(tmp_path):
    write(tmp_path / "own/torch/softsign/patch.py", OWN_EDIT)
    shared = {
        "TORCHINDUCTOR_CACHE_DIR": str(tmp_path / "cache"),
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
    }

    def run(**variables):
        command = [sys.executable, "-c", CACHED_RUN]
        return subprocess.check_output(
            command, env=clean_environment() | shared | variables, text=True
        ).split()

    return run


def test_a_run_with_an_edit_meets_no_stale_entry_and_leaves_none(cached_run, tmp_path):
    off, edited = {"AUTOPATCH_DISABLE": "1"}, {"AUTOPATCH_PATH": str(tmp_path / "own")}
    assert cached_run(**off) == ["0.5", "0"]
    assert cached_run(**edited) == ["2.0", "0"]
    assert cached_run(**off) == ["0.5", "2"]


@pytest.mark.slow
def test_each_set_of_patches_has_its_own_entries_and_finds_them_again(cached_run):
    assert cached_run() == ["0.5", "0"]
    assert cached_run(AUTOPATCH_DISABLE="torch.scalar_over_tensor_overflow") == ["0.5", "0"]
    assert cached_run(AUTOPATCH_DISABLE="1") == ["0.5", "0"]
    assert cached_run() == ["0.5", "2"]


@pytest.mark.parametrize(
    "imports",
    [
        "torch",
        pytest.param(
            "torch._inductor.compile_fx, torch.distributed.checkpoint.state_dict",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_patches_load_no_further_module_of_torch(imports):
    def modules(**variables):
        code = f"import sys, {imports}; print(*(m for m in sys.modules if m.startswith('torch')))"
        environment = clean_environment() | variables
        return set(subprocess.check_output([sys.executable, "-c", code], env=environment).split())

    assert modules(AUTOPATCH_ENABLE="torch", AUTOPATCH_STRICT="1") == modules(AUTOPATCH_DISABLE="1")
