"""Compiled under autocast, a float32 region gets its gradient in half precision.

AOTAutograd traces the backward under the caller's autocast, although eager code runs backward
outside it. The gradient of code under `autocast(enabled=False)` loses precision, or overflows.

The patch traces the backward with autocast off. From 2.9 on it does so by the default of
`torch._functorch.config.backward_pass_autocast`, which a program can still set. It is opt-in,
because the old behaviour matches code that calls `backward()` inside autocast.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/153044",
    opt_in=True,
)

TRANSFORMS = "torch._functorch._aot_autograd.traced_function_transforms"

patch.edit(
    "torch._functorch.config",
    'backward_pass_autocast = "same_as_forward"',
    'backward_pass_autocast = "off"',
).otherwise(
    TRANSFORMS,
    "fx_traceback.preserve_node_meta():",
    "fx_traceback.preserve_node_meta(), torch._C._DisableAutocast():",
    within="create_joint",
)
