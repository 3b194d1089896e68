"""Setting a learning rate that may be a tensor."""

from __future__ import annotations

from typing import Any


def set_rate(group: dict[str, Any], rate: Any) -> None:
    """A tensor keeps its identity, as it does in `LRScheduler.step`."""
    if hasattr(group["lr"], "fill_"):
        group["lr"].fill_(rate.reshape(()) if hasattr(rate, "reshape") else rate)
    else:
        group["lr"] = rate
