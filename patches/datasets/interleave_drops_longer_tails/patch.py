"""`all_exhausted_without_replacement` silently stops at the end of the shortest dataset.

Without `probabilities`, `interleave_datasets` takes that strategy for `first_exhausted`, and leaves
out the rest of the longer datasets.

The patch takes turns among the datasets that still have rows.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=4.2,<4.6",
    upstream="https://github.com/huggingface/datasets/pull/7955",
)


def loses_rows(stopping_strategy: str, lengths: list[int]) -> bool:
    return stopping_strategy == "all_exhausted_without_replacement" and len(set(lengths)) > 1


def with_tails(
    indices: list[int], strategy: str, probabilities: Any, lengths: list[int], offsets: Any
) -> list[int]:
    if probabilities is not None or not loses_rows(strategy, lengths):
        return indices
    starts = list(zip(offsets.tolist(), lengths, strict=True))
    turns = range(min(lengths), max(lengths))
    return indices + [start + turn for turn in turns for start, size in starts if turn < size]


patch.edit(
    "datasets.arrow_dataset",
    "concatenated_datasets.select(indices,",
    "concatenated_datasets.select("
    "_with_tails(indices, stopping_strategy, probabilities, lengths, offsets),",
    within="_interleave_map_style_datasets",
    # The first is upstream's fix, and the second a release without the strategy.
    fixed=("probabilities is None and stopping_strategy", '"all_exhausted"]:'),
    names={"_with_tails": with_tails},
    when=lambda stopping_strategy, probabilities, lengths: (
        probabilities is None and loses_rows(stopping_strategy, lengths)
    ),
)
