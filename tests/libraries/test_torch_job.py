"""A small real job: two gloo ranks, fully_shard, torch.compile, a warm-up, and a resume."""

import json
import subprocess
import sys

import pytest
from sandbox import ROOT, clean_environment, write

torch = pytest.importorskip("torch")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(torch.__version__ < "2.8", reason="fully_shard needs a GPU there"),
]

JOB = """
import json, sys

import torch
import torch.distributed.checkpoint as dcp
from reproduce_support import empty_compile_cache, on_two_ranks
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torch.distributed.fsdp import fully_shard
from torch.optim import lr_scheduler

folder, has_idle_layer = sys.argv[1], sys.argv[2] == "idle"


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.body = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.GELU())
        self.head = torch.nn.Linear(16, 4)
        if has_idle_layer:
            self.vision = torch.nn.Linear(8, 8)

    def forward(self, x):
        return self.head(self.body(x))


class Run:
    def __init__(self, mesh, seed):
        torch.manual_seed(seed)
        self.rank, self.net = mesh.get_rank(), Net()
        self.net.body = torch.compile(self.net.body)
        fully_shard(self.net.body, mesh=mesh)
        fully_shard(self.net, mesh=mesh)
        self.optimizer = optimizer = torch.optim.AdamW(self.net.parameters(), lr=0.05)
        warm_up = lr_scheduler.LinearLR(optimizer, 0.1, total_iters=2)
        decay = lr_scheduler.CosineAnnealingLR(optimizer, 10)
        self.schedule = lr_scheduler.SequentialLR(optimizer, [warm_up, decay], [2])

    def step(self, number):
        batch = torch.Generator().manual_seed(2 * number + self.rank)
        x = torch.randn(16, 8, generator=batch)
        loss = torch.nn.functional.cross_entropy(self.net(x), x[:, :4].argmax(1))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.net.parameters(), 0.2)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.schedule.step()
        return loss.item()

    def state_dict(self):
        net, optimizer = get_state_dict(self.net, self.optimizer)
        return {"net": net, "optimizer": optimizer, "schedule": self.schedule.state_dict()}

    def load_state_dict(self, state):
        set_state_dict(
            self.net,
            self.optimizer,
            model_state_dict=state["net"],
            optim_state_dict=state["optimizer"],
        )
        self.schedule.load_state_dict(state["schedule"])


def job(mesh):
    run = Run(mesh, seed=0)
    losses = [run.step(number) for number in range(4)]
    dcp.save({"run": run}, checkpoint_id=folder)
    losses += [run.step(number) for number in range(4, 8)]
    resumed = Run(mesh, seed=1)
    try:
        dcp.load({"run": resumed}, checkpoint_id=folder)
    except dcp.CheckpointException as error:
        return {"losses": losses, "resumed": str(error.failures[0][0])}
    return {"losses": losses, "resumed": [resumed.step(number) for number in range(4, 8)]}


with empty_compile_cache():
    print(json.dumps(on_two_ranks(job)))
"""


def off_and_on(tmp_path, layers):
    script = write(tmp_path / "job.py", JOB)
    for name, switch in (("off", "AUTOPATCH_DISABLE"), ("on", "AUTOPATCH_STRICT")):
        variables = {switch: "1", "PYTHONPATH": str(ROOT / "patches/torch")}
        command = [sys.executable, script, tmp_path / name, layers]
        output = subprocess.check_output(command, env=clean_environment() | variables, text=True)
        yield json.loads(output.splitlines()[-1])


def test_a_job_that_meets_no_bug_has_the_same_losses_off_and_on(tmp_path):
    off, on = off_and_on(tmp_path, "busy")
    assert on == off
    assert on["resumed"] == on["losses"][4:]
    assert on["losses"][-1] < on["losses"][0]


def test_with_an_idle_layer_the_job_resumes_only_when_patched(tmp_path):
    off, on = off_and_on(tmp_path, "idle")
    assert "Missing key" in off["resumed"] and "vision" in off["resumed"]
    assert on["losses"] == off["losses"]
    assert on["resumed"] == on["losses"][4:]
