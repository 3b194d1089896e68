"""Compiled torch code agrees with eager code, and never comes from another run's cache."""

import runpy
import subprocess
import sys

import pytest
from sandbox import ROOT, clean_environment, write

torch = pytest.importorskip("torch")

SUPPORT = runpy.run_path(str(ROOT / "patches/torch/reproduce_support.py"))


@pytest.fixture
def cheap_compiler(monkeypatch):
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


def test_importing_torch_loads_no_further_module_of_torch():
    def modules(**variables):
        code = "import sys, torch; print(*(m for m in sys.modules if m.split('.')[0] == 'torch'))"
        environment = clean_environment() | variables
        return set(subprocess.check_output([sys.executable, "-c", code], env=environment).split())

    assert modules(AUTOPATCH_ENABLE="torch", AUTOPATCH_STRICT="1") == modules(AUTOPATCH_DISABLE="1")
