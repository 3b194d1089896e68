"""The outcomes of a sweep, and the manual's table of them."""

from __future__ import annotations

from dataclasses import dataclass

from .plan import Setup


@dataclass(frozen=True)
class Outcome:
    setup: Setup
    stop: str
    differences: list[str]
    error: str | None = None

    @property
    def is_equal(self) -> bool:
        return not (self.differences or self.error)

    def __str__(self) -> str:
        found = self.error or ", ".join(self.differences) or "equal"
        return f"{self.setup}, {self.stop.lower()}: {found}"


def _count(outcomes: list[Outcome], data: str, stop: str) -> str:
    chosen = [each for each in outcomes if (each.setup.data, each.stop) == (data, stop)]
    errors = sum(each.error is not None for each in chosen)
    return str(sum(each.is_equal for each in chosen)) + (f" ({errors} raise)" if errors else "")


def table(off: list[Outcome], on: list[Outcome]) -> str:
    """Each cell counts the setups whose resumed run was equal, off and on."""
    stops = list(dict.fromkeys(each.stop for each in on))
    rows = [["Data", "Setups", *stops], ["---"] * (len(stops) + 2)]
    for data in dict.fromkeys(each.setup.data for each in on):
        setups = {each.setup for each in on if each.setup.data == data}
        cells = [f"{_count(off, data, stop)} → {_count(on, data, stop)}" for stop in stops]
        rows.append([data, str(len(setups)), *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
