"""In a second run, shuffles that share a generator silently all give the same order.

A shuffle that is found in the cache draws nothing from the generator. The next one then has the
same fingerprint, and gets the same cached order, as does each later epoch.

The patch makes the draw also when the result is cached.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.0,<5.1")

# `seed` is None at this place only if the caller gave a generator.
patch.edit(
    "datasets.arrow_dataset",
    "return self._new_dataset_with_indices(",
    "seed is None and generator.permutation(len(self)); return self._new_dataset_with_indices(",
    within="Dataset.shuffle",
    fixed="permutation = None",
    when=lambda seed: seed is None,
)
