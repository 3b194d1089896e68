"""With `seed_everything(workers=True)`, loader workers silently draw the same numbers each epoch.

torch's generator on the CPU takes the low 32 bits of its seed. In a worker's seed those depend on
the worker and the rank alone, so each epoch, and a run with any other seed, gets the same
augmentations.

The patch folds the high bits of torch's seed into the low ones. NumPy's and Python's seeds stay.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import FABRIC

patch = Patch(
    kind="wrong-result",
    affects=">=2.5.2,<2.6.1",
    upstream="https://github.com/Lightning-AI/pytorch-lightning/pull/21399",
)


@patch.probe
def mixes_upwards_only(module: ModuleType) -> bool:
    return patch.finds(
        module, "_generate_seed_sequence", faulty="base_seed << 32", fixed="combined_seed ^="
    )


@patch.after(f"{FABRIC}.utilities.seed")
def fold_the_seed(module: ModuleType) -> None:
    @patch.wrap(module, "_generate_seed_sequence", when=lambda *args, **kwargs: True)
    def seed_sequence(original: Any, *args: Any, **kwargs: Any) -> list[int]:
        for_torch, *others = original(*args, **kwargs)
        return [for_torch ^ (for_torch >> 32), *others]
