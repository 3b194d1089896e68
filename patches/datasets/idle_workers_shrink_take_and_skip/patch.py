"""With more loader workers than shards, `take` and `skip` silently count too few rows.

The count is divided among all workers, but those without a shard do nothing. With one shard and
four workers, `take(100)` gives 25 rows, and `skip(100)` leaves 75 of those in the training data.

The patch divides the count among the workers that have a shard.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.0,<5.1")


def share(rows: Any, workers: int, index: int) -> int:
    busy = min(workers, rows.num_shards)
    return int(rows.split_number(rows.n, busy)[index]) if index < busy else 0


for name in ("SkipExamplesIterable", "TakeExamplesIterable"):
    patch.edit(
        "datasets.iterable_dataset",
        "self.split_number(self.n, num_shards)[index]",
        "_share(self, num_shards, index)",
        within=f"{name}.shard_data_sources",
        fixed="min(num_shards,",
        names={"_share": share},
        when=lambda self, num_shards: num_shards > self.num_shards,
    )
