"""The setups and stops that a sweep covers."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# With these numbers, an epoch ends in a short accumulation group on one rank and on two.
ROWS = 28
BATCH_SIZE = 2
EPOCHS = 3
WORKERS = (0, 2)
ACCUMULATION = (1, 3)
RANKS = (1, 2)


@dataclass(frozen=True)
class Setup:
    data: str
    workers: int
    accumulation: int
    ranks: int

    @property
    def batches_per_epoch(self) -> int:
        return ROWS // (BATCH_SIZE * self.ranks)

    @property
    def updates_per_epoch(self) -> int:
        return math.ceil(self.batches_per_epoch / self.accumulation)

    @property
    def updates(self) -> int:
        return EPOCHS * self.updates_per_epoch

    def stops(self) -> dict[str, tuple[int, ...]]:
        """By the table's heading, the updates after which the run is stopped."""
        epoch = self.updates_per_epoch
        return {
            "In epoch 1": (1,),
            "At its end": (epoch,),
            "In epoch 2": (epoch + 1,),
            "Twice in epoch 2": (epoch + 1, epoch + 2),
        }


@dataclass(frozen=True)
class Leg:
    """The part of a run between two stops."""

    setup: Setup
    folder: Path
    resumes: bool
    # Updates count from 1, over the whole run. The last leg has None.
    stop_after: int | None


def setups(
    data: Iterable[str],
    workers: Iterable[int] = WORKERS,
    accumulation: Iterable[int] = ACCUMULATION,
    ranks: Iterable[int] = RANKS,
) -> list[Setup]:
    return [Setup(*each) for each in itertools.product(data, workers, accumulation, ranks)]
