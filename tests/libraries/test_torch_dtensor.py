"""On two gloo ranks, DTensor gives what a plain tensor gives."""

import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sandbox import ROOT, clean_environment

torch = pytest.importorskip("torch")

SUPPORT = runpy.run_path(str(ROOT / "patches/torch/reproduce_support.py"))
on_two_ranks, sharded, whole = (SUPPORT[name] for name in ("on_two_ranks", "sharded", "whole"))

EXPRESSIONS = [
    *("x.sum() + 1", "2.5 + x.sum(0)", "(x.T @ x) + 1", "x.norm() + 1", "x.sum() * 2 * 3"),
    *("x.sum(0).max()", "x.sum(0).norm()", "x.norm(dim=0).sum()", "x.max(0)[0].sum()"),
    *("(x > -1).all(0)", "(x > -1).all()", "x[:3].mean()", "x.max(0)[1]", "x.min(-2, True)[1]"),
    *("(x * 0).max(0)[1]", "x.prod(0) + 2"),
    *("((x * 1e-6).norm() + 1e-6) * 1e6", "x.sum(0).fill_(3)", "x.norm(dim=0).fill_(-3)"),
    *(
        "(x * 9).sum(0).long()",
        "(x * 9).norm(dim=0).int()",
        "x.norm() * -2",
    ),
    *("x.norm() + x.exp().norm()", "(x * 9).sum(0).sum()"),
    *("(x * 9).sum(0).sum(dtype=torch.long)", "torch._foreach_add([x.sum(0)], 2)[0]"),
    "(torch._foreach_mul_([y := x.sum(0)], 2), y)[1]",
]
# Later releases refuse these with an error.
BEFORE_2_10 = [
    *("x.sum().add_(1)", "x.sum().clamp_(max=0.1)", "(x.T @ x).relu_()", "x.sum(0).exp_()"),
    *("x.norm().sub_(9)", "x.sum() + x.max()", "x.max() + x.sum()"),
    *("x.norm().add_(2)", "x.norm().mul_(-2)", "x.sum(0).copy_(x.max(0)[0])"),
]


def test_expressions_equal_those_of_plain_tensors():
    expressions = EXPRESSIONS + BEFORE_2_10 * (torch.__version__ < "2.10")
    x = torch.randn(4, 6, generator=torch.Generator().manual_seed(0))

    def evaluate(mesh):
        return {
            text: whole(eval(text, {"torch": torch, "x": sharded(x, mesh)})) for text in expressions
        }

    expected = {text: eval(text, {"torch": torch, "x": x}) for text in expressions}
    torch.testing.assert_close(on_two_ranks(evaluate), expected)


@pytest.mark.parametrize("labels", [[0, 1, -100, 2], [1, 2, -100, -100], [-100] * 4])
def test_cross_entropy_with_padding_and_class_weights(labels):
    labels, weights = torch.tensor(labels), torch.tensor([1.0, 2.0, 5.0])
    logits = torch.randn(4, 3, generator=torch.Generator().manual_seed(0))

    def loss_and_gradient(logits, labels, weights):
        loss = torch.nn.functional.cross_entropy(logits.requires_grad_(), labels, weights)
        loss.backward()
        return loss.detach(), logits.grad

    def on_a_rank(mesh):
        from torch.distributed.tensor.parallel import loss_parallel

        with loss_parallel():  # It must not take the fix away when it ends.
            pass
        everywhere = SUPPORT["dtensor"]().distribute_tensor(weights, mesh)
        found = loss_and_gradient(sharded(logits, mesh), sharded(labels, mesh), everywhere)
        return [whole(each) for each in found]

    got = on_two_ranks(on_a_rank)
    torch.testing.assert_close(got, loss_and_gradient(logits, labels, weights), equal_nan=True)


def test_the_fixes_hold_in_compiled_code():
    logits = torch.randn(4, 3, generator=torch.Generator().manual_seed(0))
    labels = torch.tensor([0, 1, 2, -100])

    def statistics(logits, labels):
        loss = torch.nn.functional.cross_entropy(logits, labels)
        return loss, logits.sum() + 10, logits.max(0).indices

    def on_a_rank(mesh):
        compiled = torch.compile(statistics, backend="aot_eager", fullgraph=True)
        return [whole(each) for each in compiled(sharded(logits, mesh), sharded(labels, mesh))]

    torch.testing.assert_close(on_two_ranks(on_a_rank), statistics(logits, labels))


def test_the_fixes_hold_in_threads_that_dispatch_at_once():
    def on_a_rank(mesh):
        total = sharded(torch.ones(4), mesh).sum()
        sys.setswitchinterval(1e-6)
        with ThreadPoolExecutor(4) as pool:
            sums = list(pool.map(lambda _: total + 10, range(400)))
        return {whole(each).item() for each in sums}

    assert on_two_ranks(on_a_rank) == {14}


# Up to the call of item(), rank 0 does the same in both programs. In the first it must wait for
# the other rank. In the second it must not, because that rank never calls item().
TWO_PROGRAMS = """
import torch
from concurrent.futures import ThreadPoolExecutor, TimeoutError
from reproduce_support import on_two_ranks, sharded

def every_rank_reads(mesh):
    return sharded(torch.ones(4), mesh).sum().item()

def rank_0_logs(mesh):
    total = sharded(torch.ones(4), mesh).sum()
    if mesh.get_rank() == 0:
        try:
            ThreadPoolExecutor().submit(total.item).result(timeout=5)
        except TimeoutError:
            return "hangs"
        return "returns"

print(on_two_ranks(every_rank_reads), on_two_ranks(rank_0_logs))
"""


@pytest.mark.parametrize(
    ("enabled", "expected"), [("", "2.0 returns"), ("torch.dtensor_item_is_local", "4.0 hangs")]
)
def test_two_right_programs_want_opposite_things_of_item(enabled, expected):
    variables = {"AUTOPATCH_ENABLE": enabled, "PYTHONPATH": str(ROOT / "patches/torch")}
    command = [sys.executable, "-c", TWO_PROGRAMS]
    output = subprocess.check_output(command, env=clean_environment() | variables, text=True)
    assert output.splitlines()[-1] == expected


@pytest.mark.skipif(torch.__version__ < "2.6", reason="dynamo cannot trace the clipping")
def test_compiled_clipping_returns_the_whole_norm():
    def clip(weight):
        return torch.nn.utils.clip_grad_norm_([weight], 100.0, foreach=False)

    def on_a_rank(mesh):
        weight = torch.nn.Parameter(sharded(torch.zeros(4, 4), mesh))
        weight.grad = sharded(torch.ones(4, 4), mesh)
        return torch.compile(clip, backend="aot_eager")(weight).item()

    assert on_two_ranks(on_a_rank) == pytest.approx(4)
