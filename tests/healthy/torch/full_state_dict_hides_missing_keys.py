import torch
from healthy_support import on_a_mesh
from torch.distributed.checkpoint.state_dict import StateDictOptions, set_model_state_dict


def build(seed):
    torch.manual_seed(seed)
    net = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2), torch.nn.Linear(2, 2))
    net[2].weight = net[0].weight
    net.register_buffer("unsaved", torch.ones(2), persistent=False)
    return net


@on_a_mesh
def results(mesh):
    for strict in (True, False):
        net, saved = build(0), build(1).state_dict()
        del saved["2.weight" if strict else "0.bias"]
        options = StateDictOptions(full_state_dict=True, strict=strict)
        report = set_model_state_dict(net, saved, options=options)
        yield f"strict={strict}", (net.state_dict(), report.missing_keys)
