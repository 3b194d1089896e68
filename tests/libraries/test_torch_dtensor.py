"""On two gloo ranks, DTensor gives what a plain tensor gives."""

import runpy

import pytest
from sandbox import ROOT

torch = pytest.importorskip("torch")

SUPPORT = runpy.run_path(str(ROOT / "patches/torch/reproduce_support.py"))
on_two_ranks, sharded, whole = (SUPPORT[name] for name in ("on_two_ranks", "sharded", "whole"))

EXPRESSIONS = [
    *("x.sum() + 1", "2.5 + x.sum(0)", "(x.T @ x) + 1", "x.norm() + 1", "x.sum() * 2 * 3"),
    *("x.sum(0).max()", "x.sum(0).norm()", "x.norm(dim=0).sum()", "x.max(0)[0].sum()"),
    *("(x > -1).all(0)", "(x > -1).all()", "x[:3].mean()", "x.max(0)[1]", "x.min(-2, True)[1]"),
    "(x * 0).max(0)[1]",
]
# Later releases refuse these with an error.
BEFORE_2_10 = [
    *("x.sum().add_(1)", "x.sum().clamp_(max=0.1)", "(x.T @ x).relu_()", "x.sum(0).exp_()"),
    *("x.norm().sub_(9)", "x.sum() + x.max()", "x.max() + x.sum()"),
]


def test_expressions_equal_those_of_plain_tensors():
    expressions = EXPRESSIONS + BEFORE_2_10 * (torch.__version__ < "2.10")
    x = torch.randn(4, 6, generator=torch.Generator().manual_seed(0))

    def evaluate(mesh):
        return {text: whole(eval(text, {"x": sharded(x, mesh)})) for text in expressions}

    expected = {text: eval(text, {"x": x}) for text in expressions}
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
