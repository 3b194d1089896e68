"""Optimizers, schedules and checkpoints of torch behave as in a run that meets no bug."""

import pytest

torch = pytest.importorskip("torch")
dcp = pytest.importorskip("torch.distributed.checkpoint")
dsd = pytest.importorskip("torch.distributed.checkpoint.state_dict")
schedulers = torch.optim.lr_scheduler

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")


def build():
    torch.manual_seed(0)
    net = torch.nn.ModuleDict({name: torch.nn.Linear(3, 1) for name in ("busy", "idle")})
    return net, torch.optim.Adam(net.parameters(), lr=0.1, weight_decay=0.1)


def train(net, optimizer, *layers):
    for _ in range(2):
        sum(net[name](torch.ones(3)).square().sum() for name in layers).backward()
        optimizer.step()
        optimizer.zero_grad()


def resume(folder, net, optimizer):
    state = {"optimizer": dsd.get_optimizer_state_dict(net, optimizer)}
    dcp.load(state, checkpoint_id=folder)
    dsd.set_optimizer_state_dict(net, optimizer, state["optimizer"])


@pytest.mark.parametrize("loss", ["one moment", "all state", "the names", "the optimizer"])
def test_a_checkpoint_that_really_lacks_something_is_still_refused(loss, tmp_path):
    net, optimizer = build()
    train(net, optimizer, "busy")
    saved = dsd.get_optimizer_state_dict(net, optimizer)
    if loss == "one moment":
        del saved["state"]["busy.weight"]["exp_avg"]
    elif loss == "all state":
        del saved["state"]
    elif loss == "the names":
        saved["state"] = {f"module.{name}": state for name, state in saved["state"].items()}
    dcp.save({"other" if loss == "the optimizer" else "optimizer": saved}, checkpoint_id=tmp_path)
    with pytest.raises(dcp.CheckpointException, match="Missing key"):
        resume(tmp_path, *build())


class Progress:
    def __init__(self, step):
        self.step = step

    def state_dict(self):
        return {"position": {"step": self.step}}

    def load_state_dict(self, state):
        self.step = state["position"]["step"]


def saved_step(state, folder):
    dcp.save(state, checkpoint_id=folder)
    dcp.load({"progress": (found := Progress(0))}, checkpoint_id=folder)
    return found.step


def test_a_loaded_dictionary_still_stands_for_its_objects(tmp_path):
    state = {"progress": (progress := Progress(0))}
    dcp.save({"progress": Progress(3)}, checkpoint_id=tmp_path / "first")
    for later in (5, 9):
        dcp.load(state, checkpoint_id=tmp_path / "first")
        assert progress.step == 3
        progress.step = later
        assert saved_step(state, tmp_path / str(later)) == later


@pytest.mark.skipif(torch.__version__ >= "2.6", reason="the dictionary keeps the object there")
def test_loaded_state_can_be_read_and_edited_in_the_dictionary(tmp_path):
    state = {"progress": Progress(0)}
    dcp.save({"progress": Progress(3)}, checkpoint_id=tmp_path / "first")
    dcp.load(state, checkpoint_id=tmp_path / "first")
    assert state == {"progress": {"position": {"step": 3}}}
    state["progress"]["position"]["step"] = 1
    assert saved_step(state, tmp_path / "edited") == 1


def test_a_run_with_milestones_resumes_and_saves_again(tmp_path):
    schedule = schedulers.MultiStepLR(build()[1], [30, 60])
    dcp.save({"schedule": schedule}, checkpoint_id=tmp_path / "first")
    dcp.load({"schedule": schedule}, checkpoint_id=tmp_path / "first")
    assert schedule.milestones == {30: 1, 60: 1}
    dcp.save({"schedule": schedule}, checkpoint_id=tmp_path / "second")


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        *(("ExponentialLR", [0.9]), ("StepLR", [3]), ("MultiStepLR", [[2, 5]])),
        *(("LinearLR", [0.1]), ("ConstantLR", [0.5]), ("PolynomialLR", [9])),
        ("CosineAnnealingLR", [12]),
    ],
)
def test_a_schedule_resumes_at_every_epoch(kind, arguments):
    kind = getattr(schedulers, kind)
    expected = rates(lambda each: kind(each, *arguments), 11)
    for epoch in range(1, 8):
        got = rates(
            lambda each, n=epoch: kind(each, *arguments, last_epoch=n - 1), 3, expected[epoch]
        )
        assert got == pytest.approx(expected[epoch : epoch + 3]), epoch


def rates(build_schedule, steps, lr=0.5):
    group = {"params": [torch.nn.Parameter(torch.ones(1))], "initial_lr": 0.5}
    schedule = build_schedule(torch.optim.SGD([group], lr=lr))
    seen = []
    for _ in range(steps):
        seen.append(float(schedule.get_last_lr()[0]))
        schedule.step()
    return seen


@pytest.mark.parametrize("growth", [1, 2, 3])
def test_warm_restarts_resume_at_every_epoch(growth):
    def from_epoch(last):
        return lambda each: schedulers.CosineAnnealingWarmRestarts(each, 3, growth, last_epoch=last)

    expected = rates(from_epoch(-1), 80)
    for last in range(50):
        assert rates(from_epoch(last), 29) == expected[last + 1 : last + 30], last


def test_several_empty_phases_are_skipped():
    def chain(optimizer):
        empty = [schedulers.ConstantLR(optimizer, 0.1) for _ in range(2)]
        decay = schedulers.ExponentialLR(optimizer, 0.5)
        return schedulers.SequentialLR(optimizer, [*empty, decay], [0, 0])

    assert rates(chain, 3) == [0.5, 0.25, 0.125]


def test_a_sequential_schedule_keeps_the_rate_tensor_that_it_was_given():
    rate = torch.tensor(0.5)
    optimizer = torch.optim.Adam([torch.nn.Parameter(torch.ones(1))], lr=rate)
    phases = [schedulers.ConstantLR(optimizer, 0.5), schedulers.ExponentialLR(optimizer, 0.5)]
    schedulers.SequentialLR(optimizer, phases, [2])
    assert optimizer.param_groups[0]["lr"] is rate and rate == 0.25
