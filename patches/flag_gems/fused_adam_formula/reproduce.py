"""Wrong: two steps of a fused Adam with weight decay, `amsgrad` or scaled gradients.

Right: torch's result.
"""

import reproduce_support as support

from autopatch.reproducer import run


def find_fault():
    torch, _, device = support.load()
    start = support.numbers(6)

    def trained(scale=None, **options):
        weight = torch.nn.Parameter(start.clone())
        optimizer = torch.optim.Adam([weight], lr=0.5, eps=1, fused=True, **options)
        optimizer.grad_scale = scale
        for gradient in start.flip(0), torch.zeros_like(start):
            weight.grad = gradient.clone()
            optimizer.step()
        return weight.detach()

    return (
        support.disagreement(lambda: trained(weight_decay=0.3))
        or support.disagreement(lambda: trained(amsgrad=True))
        or support.disagreement(trained, torch.tensor(8.0, device=device))
    )


if __name__ == "__main__":
    run(find_fault)
