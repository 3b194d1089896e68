"""Optimizers, schedules and checkpoints of torch behave as in a run that meets no bug."""

import pytest

torch = pytest.importorskip("torch")
dcp = pytest.importorskip("torch.distributed.checkpoint")
dsd = pytest.importorskip("torch.distributed.checkpoint.state_dict")
schedulers = torch.optim.lr_scheduler

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

OPTIMIZERS = {
    **{name: {"weight_decay": 0.1} for name in ("Adam", "AdamW", "NAdam", "RAdam", "Adamax")},
    **{name: {"weight_decay": 0.1} for name in ("Adadelta", "ASGD")},
    "RMSprop": {"weight_decay": 0.1, "momentum": 0.9, "centered": True},
    "SGD": {"weight_decay": 0.1, "momentum": 0.9},
    "Rprop": {},
}
each_optimizer = pytest.mark.parametrize("kind", OPTIMIZERS)


def build(kind="Adam", names=("busy", "idle")):
    torch.manual_seed(0)
    net = torch.nn.ModuleDict({name: torch.nn.Linear(3, 1) for name in names})
    return net, getattr(torch.optim, kind)(net.parameters(), lr=0.1, **OPTIMIZERS[kind])


def train(net, optimizer, *layers):
    for _ in range(2):
        sum(net[name](torch.ones(3)).square().sum() for name in layers).backward()
        optimizer.step()
        optimizer.zero_grad()


def resume(folder, net, optimizer, options=None):
    state = {"optimizer": dsd.get_optimizer_state_dict(net, optimizer, options=options)}
    dcp.load(state, checkpoint_id=folder)
    dsd.set_optimizer_state_dict(net, optimizer, state["optimizer"], options=options)


def assert_same_weights(one, other):
    torch.testing.assert_close(one.state_dict(), other.state_dict(), rtol=0, atol=0)


@each_optimizer
def test_reading_a_fresh_optimizer_changes_no_training(kind):
    (net, optimizer), (read_net, read_optimizer) = build(kind), build(kind)
    dsd.get_optimizer_state_dict(read_net, read_optimizer)
    train(net, optimizer, "busy")
    train(read_net, read_optimizer, "busy")
    assert_same_weights(net, read_net)


@each_optimizer
@pytest.mark.parametrize("flatten", [False, True])
def test_a_layer_that_wakes_after_a_resume_trains_as_without_one(kind, flatten, tmp_path):
    options = dsd.StateDictOptions(flatten_optimizer_state_dict=flatten)
    net, optimizer = build(kind)
    train(net, optimizer, "busy")
    saved = dsd.get_optimizer_state_dict(net, optimizer, options=options)
    dcp.save({"optimizer": saved}, checkpoint_id=tmp_path)
    resumed_net, resumed_optimizer = build(kind)
    resumed_net.load_state_dict(net.state_dict())
    resume(tmp_path, resumed_net, resumed_optimizer, options)
    train(net, optimizer, "busy", "idle")
    train(resumed_net, resumed_optimizer, "busy", "idle")
    assert_same_weights(net, resumed_net)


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


@pytest.mark.skipif(torch.__version__ < "2.5", reason="it raises an error instead")
def test_gradients_survive_the_creation_of_state():
    net, optimizer = build()
    net["busy"](torch.ones(3)).sum().backward()
    gradient = net["busy"].weight.grad
    assert len(dsd.get_optimizer_state_dict(net, optimizer)["state"]) == 4
    assert net["busy"].weight.grad is gradient and net["idle"].weight.grad is None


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
