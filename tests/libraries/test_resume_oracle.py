"""The oracle of tools/resume notices each thing that a checkpoint can forget."""

import functools
import os

import pytest

torch = pytest.importorskip("torch")

from tools.resume import legs, sweep, workload  # noqa: E402
from tools.resume.plan import BATCH_SIZE, Setup  # noqa: E402
from tools.resume.table import table  # noqa: E402

SETUP = Setup("map", workers=0, accumulation=1, ranks=1)


def train(leg, forgotten=None):
    torch.manual_seed(0)
    model = workload.Model()
    optimizer = workload.optimizer(model)
    parts = {"model": model, "optimizer": optimizer, "schedule": workload.schedule(optimizer)}
    file = leg.folder / os.environ.get("RANK", "0")
    saved = torch.load(file) if leg.resumes else {}
    for name, part in parts.items():
        if saved and name != forgotten:
            part.load_state_dict(saved[name])
    if saved and forgotten != "random state":
        torch.set_rng_state(saved["random state"])
    start = saved.get("updates", 0)
    for update in range(start, leg.stop_after or leg.setup.updates):
        place = update - start if forgotten == "place" else update
        model(torch.arange(BATCH_SIZE) + place % 5)["loss"].backward()
        optimizer.step()
        optimizer.zero_grad()
        parts["schedule"].step()
    state = {name: part.state_dict() for name, part in parts.items()}
    torch.save(state | {"updates": update + 1, "random state": torch.get_rng_state()}, file)


@pytest.fixture(scope="module", autouse=True)
def imported_before_the_forks():
    import torch._dynamo  # noqa: F401


@pytest.mark.parametrize(
    ("forgotten", "expected"),
    [
        (None, []),
        ("place", ["samples", "losses", "weights"]),
        ("schedule", ["losses", "rates", "weights"]),
        ("random state", ["losses", "weights"]),
        ("model", ["losses", "weights"]),
    ],
)
def test_what_a_checkpoint_forgets_is_a_difference(forgotten, expected):
    first = next(sweep.outcomes(functools.partial(train, forgotten=forgotten), [SETUP]))
    assert (first.differences, first.error) == (expected, None)


def test_each_rank_has_a_trace_over_all_legs():
    setup = Setup("map", workers=0, accumulation=3, ranks=2)
    assert [len(rank.rates) for rank in legs.run(train, setup, (1, 2))] == [setup.updates] * 2


def test_the_table_counts_equal_runs_and_errors():
    def cannot_resume(leg):
        if leg.resumes:
            raise OSError("no checkpoint")
        train(leg)

    off, on = (list(sweep.outcomes(each, [SETUP])) for each in (cannot_resume, train))
    assert off[0].error == "OSError: no checkpoint"
    assert table(off, on).splitlines()[-1] == "| map | 1 |" + " 0 (1 raise) → 1 |" * 4


def test_a_driver_that_trains_on_nothing_is_refused():
    with pytest.raises(legs.LegError, match="nothing"):
        list(sweep.outcomes(lambda leg: None, [SETUP]))
