"""`flex_attention` refuses a `BlockMask` that was cut to some query blocks for a chunked prefill.

The slice keeps the query length of the whole mask, which no chunk of the queries has.

The patch gives it the length of the blocks that it holds. A length that the program sets afterwards
still counts.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=2.6,<2.14",
    upstream="https://github.com/pytorch/pytorch/issues/143260",
)


def lengths_of_slice(mask: Any, index: Any, new_kv_num_blocks: Any) -> Any:
    queries, keys = mask.seq_lengths
    size, before, after = mask.BLOCK_SIZE[0], mask.kv_num_blocks.shape, new_kv_num_blocks.shape
    if not after or after[-1] == before[-1]:
        return mask.seq_lengths
    # Only the last block can be short. A tensor may choose any blocks, which count as whole.
    rows = index[-1] if isinstance(index, tuple) else index
    has_the_last = isinstance(rows, slice) and before[-1] - 1 in range(*rows.indices(before[-1]))
    return after[-1] * size - (before[-1] * size - queries if has_the_last else 0), keys


patch.edit(
    "torch.nn.attention.flex_attention",
    "seq_lengths=self.seq_lengths",
    "seq_lengths=_lengths_of_slice(self, index, new_kv_num_blocks)",
    within="BlockMask.__getitem__",
    fixed="_query_length_for_sliced_blocks(",
    names={"_lengths_of_slice": lengths_of_slice},
    when=lambda self, new_kv_num_blocks: (
        new_kv_num_blocks.shape[-1] != self.kv_num_blocks.shape[-1]
    ),
)
