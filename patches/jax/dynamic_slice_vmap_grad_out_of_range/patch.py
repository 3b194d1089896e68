"""The gradient of a vmapped `lax.dynamic_slice` drops slices whose start is out of range.

The forward pass clamps the start so that the slice fits. `vmap` turns the slice into a gather that
promises its indices are in bounds, and the scatter that transposes it drops those that are not.
What is built on `dynamic_slice` has the same fault: `lax.dynamic_index_in_dim`, and `x[i]` for a
scalar `i`, whose gradient under `vmap` then differs from that of a loop.

The patch makes that one gather clamp, as upstream's fix does. Forward results, gradients for
starts in range, and all other gathers are unchanged.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing

patch = Patch(
    kind="wrong-result",
    affects=">=0.5,<0.9",
    tested="0.12.1",
    upstream="https://github.com/jax-ml/jax/pull/34229",
)


@patch.probe
def promises_starts_in_bounds(module: ModuleType) -> bool:
    code = probing.code_of(patch, module, "_dynamic_slice_batching_rule")
    return "_gather_batching_rule(" in code and "PROMISE_IN_BOUNDS" in code


@patch.after("jax._src.lax.slicing")
def clamp_in_the_gather(module: ModuleType) -> None:
    modes = module.GatherScatterMode

    # Only dynamic_slice's rule calls this by name. Ordinary gathers reach the function through
    # the table of batching rules, which took it as the module loaded and keeps the original.
    @patch.wrap(module, "_gather_batching_rule")
    def _gather_batching_rule(original: Any, /, *args: Any, mode: Any, **kwargs: Any) -> Any:
        if mode is modes.PROMISE_IN_BOUNDS:
            mode = modes.CLIP
        return original(*args, mode=mode, **kwargs)
