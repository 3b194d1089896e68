"""`from_config` silently drops what a model or scheduler was given by position.

A config lists the values that were left at their defaults, and `from_config` leaves those out. The
list has every argument without a keyword, so `DDPMScheduler(500)` is copied with 1000 timesteps.
It was found by reading that line.

The patch takes positional arguments off the list.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=0.34")

patch.edit(
    "diffusers.configuration_utils",
    "list(set(new_kwargs.keys()) - set(init_kwargs))",
    "list(set(new_kwargs) - {*init_kwargs, *list(parameters)[: len(args)]})",
    within="register_to_config",
    when=lambda args: bool(args),
)
