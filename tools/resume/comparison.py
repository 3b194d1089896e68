"""What one rank did, and how two such records differ."""

from __future__ import annotations

from dataclasses import dataclass, field, fields


@dataclass
class Trace:
    # One entry for each training batch.
    samples: list[list[int]] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    # One entry for each update.
    rates: list[float] = field(default_factory=list)
    # As they were after the last update.
    weights: list[float] = field(default_factory=list)

    def followed_by(self, later: Trace) -> Trace:
        return Trace(
            self.samples + later.samples,
            self.losses + later.losses,
            self.rates + later.rates,
            later.weights or self.weights,
        )


def differences(unbroken: list[Trace], resumed: list[Trace]) -> list[str]:
    """The fields that differ on any rank. There is no tolerance, since the runs are on one CPU."""
    return [
        each.name
        for each in fields(Trace)
        if [getattr(rank, each.name) for rank in unbroken]
        != [getattr(rank, each.name) for rank in resumed]
    ]
