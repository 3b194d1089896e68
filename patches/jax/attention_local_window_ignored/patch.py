"""`jax.nn.dot_product_attention` ignores `local_window_size` unless something else masks.

With no `mask`, no sequence lengths and `is_causal=False`, every query attends to every key: the
step that applies the masks returns early without looking at the window.

In that one case the patch hands it a mask that hides nothing, so that it goes on to apply the
window. The cuDNN implementation takes another route and is left alone.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.34,<0.8.2",
    upstream="https://github.com/jax-ml/jax/pull/32357",
)


@patch.probe
def returns_before_the_window(module: ModuleType) -> bool:
    if "local_window_size" not in patch.source(module, "_apply_masks"):
        raise CannotTell("this attention has no window")
    return patch.finds(
        module,
        "_apply_masks",
        faulty="kv_seqlen is None: return logits",
        fixed="local_window_size is None",
    )


def only_the_window_masks(
    logits: Any, mask: Any, is_causal: bool, q_seqlen: Any, kv_seqlen: Any, window: Any
) -> bool:
    if window is None or is_causal or any(each is not None for each in (mask, q_seqlen, kv_seqlen)):
        return False
    # A window as long as the sequences hides nothing.
    return not all(
        isinstance(reach, int) and isinstance(length, int) and reach >= length - 1
        for reach, length in zip(window, logits.shape[-2:], strict=False)
    )


@patch.after("jax._src.nn.functions")
def apply_a_lone_window(module: ModuleType) -> None:
    @patch.wrap(module, "_apply_masks", when=only_the_window_masks)
    def _apply_masks(original: Any, /, logits: Any, mask: None, *rest: Any) -> Any:
        import numpy as np

        return original(logits, np.True_, *rest)
