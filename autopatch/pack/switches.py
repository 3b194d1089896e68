"""Switch sets: the `D4R_ZLUDA_*` settings under which ZLUDA compiled a row of its cache."""

from __future__ import annotations

from collections.abc import Mapping

from .errors import PackError


def switch_set(switches: str) -> str:
    """Drop what has no effect on the code. The order stays, as a value may contain commas."""
    return ",".join(
        item
        for item in switches.split(",")
        if item and not item.startswith("D4R_ZLUDA_CACHE_HOME=")
    )


def choose_switch_set(row_counts: Mapping[str, int], wanted: str | None) -> str:
    """The cached set that `--switches` names, as the rows spell it."""
    if wanted is None:
        matches = list(row_counts)
    elif switch_set(wanted) in row_counts:
        matches = [switch_set(wanted)]
    else:
        items = sorted(switch_set(wanted).split(","))
        matches = [cached for cached in row_counts if sorted(cached.split(",")) == items]
    if len(matches) == 1:
        return matches[0]
    listing = "; ".join(
        f"{cached!r} ({count} row{'s' * (count != 1)})"
        for cached, count in sorted(row_counts.items())
    )
    if matches:
        raise PackError(f"several switch sets are cached, so choose with --switches: {listing}")
    raise PackError(f"the switch set {wanted!r} is not cached; these are: {listing}")
