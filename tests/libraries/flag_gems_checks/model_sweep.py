"""The parts of `tools.flag_gems_models`, in a process with `cast_to_bool_truncates` disabled."""

import importlib

import pytest
import reproduce_support as support

from tools.flag_gems_models import judge
from tools.flag_gems_models.program import Outcome

torch, gems, device = support.load()
# These import FlagGems, which needs a device.
audit, interception = (
    importlib.import_module(f"tools.flag_gems_models.{name}") for name in ("audit", "interception")
)


def test_an_audit_names_the_faulty_operator_and_goes_on_with_torchs_result():
    x = support.numbers(5) + 0.25
    target, checker = torch.zeros_like(x, dtype=torch.bool), audit.Audit()
    with interception.enabled(checker.check):
        target.copy_(x.neg())
    assert [fault["operator"] for fault in checker.faults] == ["copy_"]
    assert target.all()


def test_a_census_counts_the_calls_that_a_patch_gives_to_torch():
    x, census = support.numbers(5, dtype=torch.int64), interception.Census()
    with census.enabled():
        x.neg().prod()
    assert (census.calls, census.by_torch) == (2, {"prod": 1})


def outcome(gradient=1.0, token=0):
    tensors = {"gradient a": torch.full((3,), gradient), "step a": torch.ones(3)}
    return Outcome(tensors, [torch.tensor([[5.0, 4.999, 1.0]])], [torch.tensor([token])])


@pytest.mark.parametrize(
    ("got", "wrong"),
    [
        (outcome(gradient=1.001), []),
        (outcome(gradient=1.01), ["gradient a"]),
        (outcome(gradient=float("nan")), ["gradient a"]),
        (outcome(token=1), []),
        (outcome(token=2), ["generated token 0 of row 0"]),
    ],
)
def test_the_judge_allows_rounding_and_nothing_more(got, wrong):
    errors = judge.errors(got, [outcome()], outcome(), "float32")
    assert [name for name, error in errors.items() if error > 1] == wrong
