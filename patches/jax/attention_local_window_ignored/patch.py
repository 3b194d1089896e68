"""`jax.nn.dot_product_attention` ignores `local_window_size` unless something else masks.

With no `mask`, no sequence lengths and `is_causal=False`, every query attends to every key: the
step that applies the masks returns early without looking at the window.

In that one case the patch hands it a mask that hides nothing, so that it goes on to apply the
window. The cuDNN implementation takes another route and is left alone.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import probing

patch = Patch(
    kind="wrong-result",
    affects=">=0.5,<0.8.2",
    tested="0.12.1",
    upstream="https://github.com/jax-ml/jax/pull/32357",
)


@patch.probe
def returns_before_the_window(module: ModuleType) -> bool:
    return "andkv_seqlenisNone:returnlogits" in probing.code_of(patch, module, "_apply_masks")


@patch.after("jax._src.nn.functions")
def apply_a_lone_window(module: ModuleType) -> None:
    @patch.wrap(module, "_apply_masks")
    def _apply_masks(
        original: Any,
        logits: Any,
        mask: Any,
        is_causal: bool,
        q_seqlen: Any,
        kv_seqlen: Any,
        local_window_size: Any,
    ) -> Any:
        import numpy as np

        unmasked = mask is None and q_seqlen is None and kv_seqlen is None and not is_causal
        if unmasked and local_window_size is not None:
            mask = np.True_
        return original(logits, mask, is_causal, q_seqlen, kv_seqlen, local_window_size)
