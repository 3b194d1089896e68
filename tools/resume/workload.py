"""The model, data and optimizer that every driver trains. They record what is done with them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch

from .comparison import Trace
from .plan import ROWS

# Each leg runs in a process of its own, so this holds one leg of one rank.
trace = Trace()


class Model(torch.nn.Module):
    """Takes a batch of row numbers. Its dropout makes the losses depend on the random state."""

    def __init__(self) -> None:
        super().__init__()
        self.table = torch.nn.Embedding(ROWS, 8)
        self.dropout = torch.nn.Dropout(0.25)
        self.head = torch.nn.Linear(8, 1)

    def forward(self, row: torch.Tensor) -> dict[str, torch.Tensor]:
        guess = self.head(self.dropout(self.table(row))).squeeze(-1)
        loss = (guess - row / ROWS).square().mean()
        if self.training:
            trace.samples.append(row.tolist())
            trace.losses.append(loss.item())
        return {"loss": loss}


def _record_update(optimizer: torch.optim.Optimizer) -> None:
    (group,) = optimizer.param_groups
    trace.rates.append(float(group["lr"]))
    trace.weights = [value for each in group["params"] for value in each.flatten().tolist()]


class _RecordingAdamW(torch.optim.AdamW):
    # A hook would be lost where a framework rebuilds the optimizer from its state.
    def step(self, closure: Any = None) -> Any:
        loss = super().step(closure)
        _record_update(self)
        return loss


def optimizer(model: torch.nn.Module) -> torch.optim.Optimizer:
    return _RecordingAdamW(model.parameters(), lr=0.05)


def schedule(optimizer: torch.optim.Optimizer) -> torch.optim.lr_scheduler.LRScheduler:
    """Another rate for each update."""
    return torch.optim.lr_scheduler.LambdaLR(optimizer, lambda update: 0.97**update)


def rows() -> list[dict[str, int]]:
    """Map-style data."""
    return [{"row": number} for number in range(ROWS)]


class Stream(torch.utils.data.IterableDataset):
    """The same rows without a length, divided among `ranks` ranks and their loader workers."""

    def __init__(self, rank: int = 0, ranks: int = 1) -> None:
        self.rows = rows()[rank::ranks]

    def __iter__(self) -> Iterator[dict[str, int]]:
        worker = torch.utils.data.get_worker_info()
        return iter(self.rows[worker.id :: worker.num_workers] if worker else self.rows)
