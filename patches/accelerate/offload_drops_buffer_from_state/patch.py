"""After a model is offloaded, a buffer can silently be missing from its `state_dict`.

`get_non_persistent_buffers` collects the names of all submodules in the top module's own set. A
buffer of the top module that has one of those names is from then on left out of checkpoints.

The patch collects them in a copy.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=1.9,<1.15",
    upstream="https://github.com/huggingface/accelerate/pull/4116",
)


def hides_a_buffer(module: Any, recurse: bool, fqns: bool) -> bool:
    kept = module._buffers.keys() - module._non_persistent_buffers_set
    below = (each._non_persistent_buffers_set for each in module.modules())
    return recurse and not fqns and any(kept & names for names in below)


patch.edit(
    "accelerate.utils.modeling",
    "= module._non_persistent_buffers_set",
    "= {*module._non_persistent_buffers_set}",
    within="get_non_persistent_buffers",
    fixed="set(module._non_persistent_buffers_set)",
    when=hides_a_buffer,
)
