"""`push_to_hub` silently uploads only some rows if `num_proc` is larger than `num_shards`.

The rows are divided among all processes, and those that get no shard to write drop theirs.

The patch divides them among at most as many processes as there are shards.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=4.0,<5.2",
    upstream="https://github.com/huggingface/datasets/pull/8044",
)

patch.edit(
    "datasets.arrow_dataset",
    "num_jobs = num_proc or 1",
    "num_jobs = min(num_proc or 1, max(num_shards, 1))",
    within="Dataset._push_parquet_shards_to_hub",
    fixed="num_jobs = num_shards",
    when=lambda num_proc, num_shards: (num_proc or 1) > num_shards,
)
