"""A stream with known features can't be filtered twice, nor after a `map` that names its features.

`filter` drops the features of a source that has them, and then reads them. It raises a TypeError.

The patch keeps them.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=4.0,<4.7",
    upstream="https://github.com/huggingface/datasets/pull/8053",
)

patch.edit(
    "datasets.iterable_dataset",
    "features=None if ex_iterable.is_typed",
    "features=(self._info.features or ex_iterable.features) if ex_iterable.is_typed",
    within="IterableDataset.filter",
    fixed="ex_iterable.features if",
    when=lambda ex_iterable: ex_iterable.is_typed,
)
