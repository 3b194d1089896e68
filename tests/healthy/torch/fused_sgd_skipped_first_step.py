import torch
from healthy_support import randn, train


def results():
    for options in ({}, {"dampening": 0.5}, {"nesterov": True, "weight_decay": 0.1}):
        net = torch.nn.Linear(3, 2)
        net.load_state_dict({"weight": randn(2, 3), "bias": randn(2)})
        optimizer = torch.optim.SGD(net.parameters(), lr=0.1, momentum=0.9, fused=True, **options)
        train(net, optimizer, steps=3)
        yield str(options), net.state_dict()
