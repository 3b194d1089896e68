"""`jax.nn.dot_product_attention` fills padded queries with the mean of all values.

With `query_seq_lengths` and no `key_value_seq_lengths`, the output beyond each length is not set to
zero. Every key is masked there, so all weigh the same, future ones too under `is_causal`, and a
loss or a pooling over the whole sequence takes that in. With both lengths given, it is zero.

The patch sets it to zero in both cases, as upstream's fix does. Other positions are unchanged.
"""

from __future__ import annotations

from autopatch import Patch

from .. import arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

patch = Patch(
    kind="wrong-result",
    affects=">=0.4.33,<0.7.2",
    upstream="https://github.com/jax-ml/jax/commit/494f9c129539ef5ab27ef0a9760adb50dab8d305",
)


def pads_only_queries(query: Any, q_seqlen: Any, kv_seqlen: Any) -> bool:
    if q_seqlen is None or kv_seqlen is not None:
        return False
    lengths = arguments.values(q_seqlen)
    return lengths is None or bool((lengths < query.shape[1]).any())


patch.edit(
    "jax._src.nn.functions",
    "q_seqlen is not None and kv_seqlen is not None:",
    "q_seqlen is not None:",
    within="_dot_product_attention_core",
    when=pads_only_queries,
)
