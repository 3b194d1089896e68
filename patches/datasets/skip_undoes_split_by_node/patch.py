"""After `split_dataset_by_node`, a `skip` silently gives every node and worker all the rows.

The split is made when the stream is read, by asking it for one node's shards. A `skip` that came
after the split answers with the whole stream.

The patch answers with those shards. Each node skips the given count, divided among its workers.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.0,<5.1")


def skip_in_shards(rows: Any, parts: int, index: int, contiguous: bool) -> Any:
    return type(rows)(
        rows.ex_iterable.shard_data_sources(parts, index, contiguous=contiguous),
        n=rows.n,
        block_sources_order_when_shuffling=rows.block_sources_order_when_shuffling,
        split_when_sharding=parts > 1,
    )


patch.edit(
    "datasets.iterable_dataset",
    "return self",
    "return _skip_in_shards(self, num_shards, index, contiguous)",
    within="SkipExamplesIterable.shard_data_sources",
    fixed="n=self.n,",
    names={"_skip_in_shards": skip_in_shards},
    when=lambda num_shards: num_shards > 1,
)
