import torch
from healthy_support import RELEASE


def results():
    for dtype in (torch.bfloat16, torch.float16, torch.float32, torch.float64):
        for bound in (2, 3):
            torch.manual_seed(0)
            weights = torch.nn.init.trunc_normal_(
                torch.empty(20_000, dtype=dtype), a=-bound, b=bound
            )
            yield f"{dtype} within {bound}", (weights, torch.rand(1))
        torch.manual_seed(0)
        drawn = torch.empty(20_000, dtype=dtype).uniform_(-1, 1)
        torch.manual_seed(0)
        weights = torch.nn.init.trunc_normal_(torch.empty(20_000, dtype=dtype), std=0.02)
        if RELEASE < (2, 12):
            weights = weights[drawn.abs() < 1]
        yield f"{dtype} off the poles", weights
