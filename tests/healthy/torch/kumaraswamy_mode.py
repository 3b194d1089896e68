import torch


def results():
    torch.manual_seed(0)
    law = torch.distributions.Kumaraswamy(torch.tensor([0.5, 2.0]), torch.tensor([3.0, 0.25]))
    yield "no peak", law.mode
    yield "the rest", (law.mean, law.variance, law.entropy(), law.sample((5,)))
