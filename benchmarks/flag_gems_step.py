"""How much longer a training step takes with FlagGems' patches, where it was already right.

    python -m benchmarks.flag_gems_step [MODEL ...]

Needs a GPU and FlagGems. Name the models that `tools.flag_gems_models` finds right in bfloat16
without the patches; they need transformers. Two perceptrons, which use only operators that were
right, are always timed. The method is that of `flag_gems_overhead.py`, and the last column is how
far the patches move the gradients, as a share of their norm. Exits 1 if a ratio exceeds 1.03.
"""

import functools
import multiprocessing
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from tools.flag_gems_models import architectures

from .flag_gems_overhead import Cases, compare, fix_tuning, start_worker, take_turns

LIMIT = 1.03
# Rows and width.
PERCEPTRONS = {"small perceptron": (64, 128), "large perceptron": (65536, 2048)}


def perceptron(rows: int, width: int) -> tuple[Any, Callable[[], Any]]:
    import torch
    from torch import nn

    torch.manual_seed(0)
    blocks = [(nn.Linear(width, width), nn.LayerNorm(width), nn.GELU()) for _ in range(4)]
    model = nn.Sequential(*(layer for block in blocks for layer in block)).cuda()
    x, labels = torch.randn(rows, width).cuda(), torch.randint(width, (rows,)).cuda()

    def loss() -> Any:
        with torch.autocast("cuda", torch.bfloat16):
            return nn.functional.cross_entropy(model(x), labels)

    return model, loss


def small_model(name: str) -> tuple[Any, Callable[[], Any]]:
    from tools.flag_gems_models import program

    model, batch = architectures.build(name, "cuda")
    return model, lambda: program.loss_of(model, batch, "bfloat16")


def step(loss: Callable[[], Any], optimizer: Any) -> None:
    optimizer.zero_grad()
    loss().backward()
    optimizer.step()


def serve(connection: Connection, names: list[str]) -> None:
    """Send the gradients of each case. Then time steps on request."""
    import torch

    fix_tuning()
    import flag_gems

    models = {name: perceptron(*sizes) for name, sizes in PERCEPTRONS.items()}
    models |= {name: small_model(name) for name in names}
    flag_gems.enable()
    cases: Cases = {}
    gradients = {}
    for name, (model, loss) in models.items():
        loss().backward()  # This pass tunes the kernels, which can spoil it in v5.3.4.
        cases[name] = functools.partial(step, loss, torch.optim.AdamW(model.parameters()))
        cases[name]()
        parts = [each.grad.cpu().flatten() for each in model.parameters()]
        gradients[name] = torch.cat(parts).numpy()
    connection.send(gradients)
    take_turns(connection, cases)


def main() -> int:
    if unknown := set(sys.argv[1:]) - set(architectures.ARCHITECTURES):
        sys.exit(f"no model is named {', '.join(sorted(unknown))}")
    target = functools.partial(serve, names=sys.argv[1:])
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        off, on = start_worker("1", first, target), start_worker("0", second, target)
        unpatched, patched = off.recv(), on.recv()
        print(f"{'':20}{'off, ms':>9}{'ratio':>8}{'moved':>9}")
        ratios = []
        for name, gradients in patched.items():
            before, ratio = compare(name, off, on)
            ratios.append(ratio)
            moved = (((gradients - unpatched[name]) ** 2).sum() / (gradients**2).sum()) ** 0.5
            print(f"{name:20}{before * 1e3:9.2f}{ratio:8.3f}{moved:9.2%}")
        off.send(None)
        on.send(None)
        for process in multiprocessing.active_children():
            process.join()
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
