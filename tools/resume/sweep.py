"""Compares, in this process's environment, each resumed run with the unbroken one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from . import legs
from .comparison import differences
from .plan import Setup
from .table import Outcome


def outcomes(train: legs.Train, setups: Iterable[Setup]) -> Iterator[Outcome]:
    """An unbroken run that fails, or trains on nothing, is the driver's fault, and raises."""
    for setup in setups:
        unbroken = legs.run(train, setup)
        if not all(rank.samples and rank.weights for rank in unbroken):
            raise legs.LegError(f"{setup} trained on nothing")
        for name, stops in setup.stops().items():
            try:
                yield Outcome(setup, name, differences(unbroken, legs.run(train, setup, stops)))
            except legs.LegError as error:
                yield Outcome(setup, name, [], str(error))
