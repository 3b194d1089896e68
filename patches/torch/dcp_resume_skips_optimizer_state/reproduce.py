"""A distributed checkpoint restores no optimizer state if the model holds a gradient.

Right: Adam's moments come back even after a trial backward pass that precedes the load.
"""

import tempfile

from autopatch.reproducer import run


def check(scratch):
    import torch
    import torch.distributed.checkpoint as dcp
    from torch.distributed.checkpoint import state_dict as dsd

    def after_backward():
        net = torch.nn.Linear(3, 1)
        net(torch.ones(3)).sum().backward()
        return net, torch.optim.Adam(net.parameters())

    net, opt = after_backward()
    opt.step()
    dcp.save({"opt": dsd.get_optimizer_state_dict(net, opt)}, checkpoint_id=scratch)
    expected = opt.state[net.weight]["exp_avg"]

    net, opt = after_backward()
    try:
        target = {"opt": dsd.get_optimizer_state_dict(net, opt)}
    except RuntimeError as error:
        if "gradients are not None" in str(error):
            return None  # Refusing loses nothing in silence.
        raise
    dcp.load(target, checkpoint_id=scratch)
    dsd.set_optimizer_state_dict(net, opt, target["opt"])
    got = opt.state[net.weight].get("exp_avg")
    if got is None or not torch.equal(got, expected):
        return f"the load raised nothing, but exp_avg is {got}, expected {expected.tolist()}"


def find_fault():
    with tempfile.TemporaryDirectory() as scratch:
        return check(scratch)


if __name__ == "__main__":
    run(find_fault)
