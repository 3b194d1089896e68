"""The gradient of a vmapped `lax.dynamic_slice` drops slices whose start is out of range.

The forward pass clamps the start so that the slice fits. `vmap` turns the slice into a gather that
promises its indices are in bounds, and the scatter that transposes it drops those that are not.
What is built on `dynamic_slice` has the same fault: `lax.dynamic_index_in_dim`, and `x[i]` for a
scalar `i`, whose gradient under `vmap` then differs from that of a loop.

The patch makes that one gather clamp, as upstream's fix does. Forward results, gradients for
starts in range, and all other gathers are unchanged. `jax.experimental.sparse` refuses a gather
that clamps, so the patch also teaches it that mode.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.30,<0.9",
    upstream="https://github.com/jax-ml/jax/pull/34229",
)


def differentiates_beyond_the_end(batched_args: Any, batch_dims: Any, slice_sizes: Any) -> bool:
    operand, *starts = batched_args
    if not arguments.is_differentiated(operand):
        return False
    lengths = [length for axis, length in enumerate(operand.shape) if axis != batch_dims[0]]
    return any(
        start is not None and bool(((start < 0) | (start > length - size)).any())
        for start, length, size in zip(
            map(arguments.values, starts), lengths, slice_sizes, strict=False
        )
    )


patch.edit(
    "jax._src.lax.slicing",
    "GatherScatterMode.PROMISE_IN_BOUNDS",
    "GatherScatterMode.CLIP",
    within="_dynamic_slice_batching_rule",
    when=differentiates_beyond_the_end,
)


def clamps(*args: Any, mode: Any = None, **options: Any) -> bool:
    return getattr(mode, "name", mode) in ("CLIP", "clip")


@patch.after("jax.experimental.sparse.bcoo", optional=True)
def let_sparse_gathers_clamp(module: ModuleType) -> None:
    @patch.wrap(module, "bcoo_gather", when=clamps)
    def bcoo_gather(
        original: Any, /, operand: Any, start_indices: Any, *args: Any, mode: Any, **options: Any
    ) -> Any:
        import jax.numpy as jnp

        # It clamps at the far end in any mode, but would count a negative start from there.
        return original(operand, jnp.maximum(start_indices, 0), *args, **options)

    # For `impact`: a sparse gather that clamps is no sign of the bug.
    patch.watch(module, "bcoo_gather", when=lambda *args, **options: False)
