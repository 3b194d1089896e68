"""A run that is resumed within a later epoch silently gets the first epoch's order.

`skip_first_batches` builds a new loader whose epoch is 0, and that loader sets the sampler's epoch
when it starts. So the rest of the epoch repeats some samples and leaves out others. transformers'
`Trainer` resumes in this way before 5.0.

The patch gives the new loader the epoch of the old one.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=1.9,<1.15",
    upstream="https://github.com/huggingface/accelerate/pull/4071",
)


@patch.probe
def drops_the_epoch(module: ModuleType) -> bool:
    return patch.finds(module, "skip_first_batches", faulty="DataLoaderShard(", fixed=".iteration")


def is_in_a_later_epoch(dataloader: Any, num_batches: int = 0) -> bool:
    return bool(vars(dataloader).get("iteration"))


@patch.after("accelerate.data_loader")
def keep_the_epoch(module: ModuleType) -> None:
    @patch.wrap(module, "skip_first_batches", when=is_in_a_later_epoch)
    def skip_first_batches(original: Any, dataloader: Any, num_batches: int = 0) -> Any:
        rest = original(dataloader, num_batches)
        rest.iteration = dataloader.iteration
        return rest
