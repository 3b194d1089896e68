"""A distributed checkpoint cannot be resumed if one parameter never had a gradient.

Right: what get_optimizer_state_dict saved loads into a fresh model and optimizer.
"""

import tempfile

from autopatch.reproducer import run


def check(scratch):
    import torch
    import torch.distributed.checkpoint as dcp
    from torch.distributed.checkpoint import state_dict as dsd

    def build():
        net = torch.nn.ModuleDict({name: torch.nn.Linear(3, 1) for name in ("busy", "idle")})
        return net, torch.optim.AdamW(net.parameters())

    net, opt = build()
    net["busy"](torch.ones(3)).sum().backward()
    opt.step()
    opt.zero_grad()
    dcp.save({"opt": dsd.get_optimizer_state_dict(net, opt)}, checkpoint_id=scratch)
    expected = opt.state[net["busy"].weight]["exp_avg"]

    net, opt = build()
    target = {"opt": dsd.get_optimizer_state_dict(net, opt)}
    try:
        dcp.load(target, checkpoint_id=scratch)
    except dcp.CheckpointException as exc:
        return f"the load failed: {exc.failures[0][0]}"
    dsd.set_optimizer_state_dict(net, opt, target["opt"])
    if not torch.equal(opt.state[net["busy"].weight]["exp_avg"], expected):
        return "the state of the trained layer was not restored"
    if opt.state[net["idle"].weight].get("step", 0) != 0:
        return "the idle layer counts a step that it never took"


def find_fault():
    with tempfile.TemporaryDirectory() as scratch:
        return check(scratch)


if __name__ == "__main__":
    run(find_fault)
