"""Each patch of optimizers, on every optimizer of torch.optim and on some that are not torch's."""

import copy

import pytest

torch = pytest.importorskip("torch")
dcp = pytest.importorskip("torch.distributed.checkpoint")
dsd = pytest.importorskip("torch.distributed.checkpoint.state_dict")

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")


class CountsInItsGroup(torch.optim.Optimizer):
    """Like the fused optimizers of apex, and with a decay that ignores the learning rate."""

    decay = 1.0

    def __init__(self, params, lr):
        super().__init__(params, {"lr": lr})

    @torch.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            group["step"] = group.get("step", 0) + 1
            for weight in (each for each in group["params"] if each.grad is not None):
                mean = self.state[weight].setdefault("mean", torch.zeros_like(weight))
                mean.mul_(0.5).add_(weight.grad)
                weight.mul_(self.decay).sub_(mean, alpha=group["lr"] / group["step"])


class Decays(CountsInItsGroup):
    decay = 0.9


class MasterWeights(torch.optim.Optimizer):
    def __init__(self, params, lr):
        super().__init__(params, {"lr": lr})

    @torch.no_grad()
    def step(self, closure=None):
        for weight in self.param_groups[0]["params"]:
            state = self.state[weight]
            master = state.setdefault("master", weight.float())
            seen = state.setdefault("seen", torch.tensor(1000)).add_(1)
            weight.copy_(master.sub_(weight.grad * seen, alpha=self.defaults["lr"] / 1000))


BUILT_IN = {
    name: (kind, {})
    for name, kind in vars(torch.optim).items()
    if isinstance(kind, type) and torch.optim.Optimizer in kind.__mro__[1:]
}
for name, (_, options) in BUILT_IN.items():
    if name not in ("LBFGS", "Rprop", "SparseAdam"):
        options["weight_decay"] = 0.1
BUILT_IN |= {
    "amsgrad": (torch.optim.Adam, {"amsgrad": True, "foreach": True}),
    "centered": (torch.optim.RMSprop, {"centered": True, "momentum": 0.9}),
    "momentum": (torch.optim.SGD, {"momentum": 0.9, "weight_decay": 0.1}),
    "damped": (torch.optim.SGD, {"momentum": 0.9, "dampening": 0.5}),
    "damped foreach": (torch.optim.SGD, {"momentum": 0.9, "dampening": 0.5, "foreach": True}),
}
KINDS = BUILT_IN | {
    "damped fused": (torch.optim.SGD, {"momentum": 0.9, "dampening": 0.5, "fused": True}),
    **{kind.__name__: (kind, {}) for kind in (CountsInItsGroup, Decays, MasterWeights)},
}
# Without gradients, torch's own trial step raises for these, with the patches and without.
NO_TRIAL_STEP = {"LBFGS", "SparseAdam"}
needs_2_5 = pytest.mark.skipif(torch.__version__ < "2.5", reason="gradients are an error there")


def each(names):
    return pytest.mark.parametrize("name", sorted(names))


class Run:
    def __init__(self, name, dtype=torch.float32):
        torch.manual_seed(0)
        layers = {key: torch.nn.Embedding(3, 2, sparse=name == "SparseAdam") for key in "ab"}
        self.net = torch.nn.ModuleDict(layers).to(dtype)
        kind, options = KINDS[name]
        self.optimizer = kind(list(self.net.parameters()), lr=0.1, **options)

    def backward(self, layers="ab"):
        self.optimizer.zero_grad()
        loss = sum(self.net[key](torch.tensor([0, 2])).cos().sum() for key in layers)
        loss.backward()
        return loss

    def train(self, layers="ab"):
        for _ in range(2):
            if isinstance(self.optimizer, torch.optim.LBFGS):
                self.optimizer.step(lambda: self.backward(layers))
            else:
                self.backward(layers)
                self.optimizer.step()
        self.optimizer.zero_grad()
        return self.net.state_dict()

    def read(self, **options):
        options = dsd.StateDictOptions(**options)
        return dsd.get_optimizer_state_dict(self.net, self.optimizer, options=options)

    def resume(self, other, folder, **options):
        dcp.save({"optimizer": other.read(**options)}, checkpoint_id=folder)
        state = {"optimizer": self.read(**options)}
        dcp.load(state, checkpoint_id=folder)
        options = dsd.StateDictOptions(**options)
        dsd.set_optimizer_state_dict(self.net, self.optimizer, state["optimizer"], options=options)
        self.net.load_state_dict(other.net.state_dict())


def assert_train_alike(one, other):
    torch.testing.assert_close(one.train(), other.train(), rtol=0, atol=0)


@each(KINDS.keys() - NO_TRIAL_STEP - {"Decays", "MasterWeights"})
def test_reading_a_fresh_optimizer_changes_no_training(name):
    (read := Run(name)).read()
    assert_train_alike(read, Run(name))


@needs_2_5
@each(KINDS)
def test_reading_after_a_backward_changes_no_training_and_runs_no_hook(name):
    read, steps = Run(name), []
    read.backward("a")
    gradient = read.net["a"].weight.grad
    read.read()
    assert read.net["a"].weight.grad is gradient and read.net["b"].weight.grad is None
    assert_train_alike(read, Run(name))

    hooked = Run(name)
    hooked.optimizer.register_step_post_hook(lambda *arguments: steps.append(1))
    hooked.backward()
    hooked.read()
    assert not steps
    assert_train_alike(hooked, Run(name))
    assert len(steps) == 2


@needs_2_5
@each(KINDS.keys() - {"LBFGS"})
def test_a_resume_after_a_backward_equals_no_stop(name, tmp_path):
    run, resumed = Run(name), Run(name)
    run.train()
    resumed.backward()
    resumed.resume(run, tmp_path)
    assert_train_alike(resumed, run)


@each(KINDS.keys() - NO_TRIAL_STEP - {"Decays", "MasterWeights"})
def test_a_resume_from_step_0_equals_no_stop(name, tmp_path):
    (resumed := Run(name)).resume(Run(name), tmp_path)
    assert_train_alike(resumed, Run(name))


@each(BUILT_IN.keys() - NO_TRIAL_STEP)
@pytest.mark.parametrize("flatten", [False, True])
def test_a_layer_that_wakes_after_a_resume_trains_as_without_one(name, flatten, tmp_path):
    run, resumed = Run(name), Run(name)
    run.train("a")
    if flatten and not run.optimizer.state:
        pytest.skip("torch cannot flatten an optimizer without state")
    resumed.resume(run, tmp_path, flatten_optimizer_state_dict=flatten)
    assert_train_alike(resumed, run)


@each(KINDS.keys() - {"damped fused"})
def test_a_bfloat16_run_resumes_with_all_its_precision(name):
    run, resumed = Run(name, torch.bfloat16), Run(name, torch.bfloat16)
    resumed.net.load_state_dict(run.train())
    resumed.optimizer.load_state_dict(copy.deepcopy(run.optimizer.state_dict()))
    if name != "LBFGS":  # Its state holds None.
        states = (each.optimizer.state_dict()["state"] for each in (resumed, run))
        torch.testing.assert_close(*states, rtol=0, atol=0)
    assert_train_alike(resumed, run)


@each(BUILT_IN)
@pytest.mark.parametrize("is_cast_in_place", [False, True])
def test_a_float32_run_loads_into_a_bfloat16_model(name, is_cast_in_place):
    run = Run(name)
    resumed = run if is_cast_in_place else Run(name)
    resumed.net.load_state_dict(run.train())
    resumed.net.bfloat16()
    resumed.optimizer.load_state_dict(run.optimizer.state_dict())
    for state in resumed.optimizer.state.values():
        assert all(x.dtype == torch.bfloat16 for x in state.values() if getattr(x, "ndim", 0))
    assert all(weight.isfinite().all() for weight in resumed.train().values())


@pytest.mark.parametrize("dampening", [0, 0.5])
@pytest.mark.parametrize("is_resumed", [False, True])
def test_skipped_steps_of_fused_sgd_leave_no_trace(dampening, is_resumed, tmp_path):
    def build():
        run = Run("damped fused")
        run.optimizer.param_groups[0]["dampening"] = dampening
        return run

    skipped, scaler = build(), torch.amp.GradScaler("cpu", init_scale=1.0)
    for _ in range(2):
        scaler.scale(sum(x.sum() for x in skipped.net.parameters()) * torch.inf).backward()
        scaler.step(skipped.optimizer)
        scaler.update()
    if is_resumed:
        saved, skipped = skipped, build()
        skipped.resume(saved, tmp_path)
    assert_train_alike(skipped, build())
