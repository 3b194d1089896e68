"""`FlowMatchEulerDiscreteScheduler` with `stochastic_sampling` silently ignores `generator`.

Its noise comes from the global generator, so a seed does not give the same sample again. It was
found by comparing releases.

The patch draws from the generator that `step` is given, as later releases do.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.34,<0.39")


def noise_like(sample: Any, generator: Any) -> Any:
    from diffusers.utils.torch_utils import randn_tensor

    return randn_tensor(sample.shape, generator, sample.device, sample.dtype)


patch.edit(
    "diffusers.schedulers.scheduling_flow_match_euler_discrete",
    "torch.randn_like(sample)",
    "torch.randn_like(sample) if generator is None else _noise_like(sample, generator)",
    within="FlowMatchEulerDiscreteScheduler.step",
    names={"_noise_like": noise_like},
    fixed="generator=generator",
    when=lambda generator: generator is not None,
)
