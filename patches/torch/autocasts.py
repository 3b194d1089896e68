"""The state of autocast, which torch keeps for each type of device."""

from __future__ import annotations

from typing import Any


def active() -> dict[str, Any]:
    """Autocast's dtype, for each type of device on which it is on."""
    import torch

    devices = ("cpu", "cuda", "xpu", "hpu", "mps", torch._C._get_privateuse1_backend_name())
    return {
        device: torch.get_autocast_dtype(device)
        for device in devices
        if torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device)
    }
