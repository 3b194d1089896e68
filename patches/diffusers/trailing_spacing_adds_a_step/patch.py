"""With trailing timesteps, some numbers of steps, such as 61 or 103, silently ruin the sample.

The timesteps come from `arange` with a fractional step, whose rounding adds one more: -1. DDIM,
DDPM and PNDM index their noise levels with it, so the last step takes a clean sample for pure
noise. It was found by reading that line.

The patch keeps as many timesteps as were asked for.
"""

from __future__ import annotations

import math
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.34")

TIMESTEPS = "np.arange(self.config.num_train_timesteps, 0, -step_ratio)"


def has_one_more(self: Any, step_ratio: float, num_inference_steps: int) -> bool:
    return bool(math.ceil(self.config.num_train_timesteps / step_ratio) > num_inference_steps)


for name in (
    "ddim",
    "ddim_cogvideox",
    "ddim_inverse",
    "ddim_parallel",
    "ddpm",
    "ddpm_parallel",
    "dpm_cogvideox",
    "pndm",
):
    patch.edit(
        f"diffusers.schedulers.scheduling_{name}",
        TIMESTEPS,
        f"{TIMESTEPS}[:num_inference_steps]",
        when=has_one_more,
    )
