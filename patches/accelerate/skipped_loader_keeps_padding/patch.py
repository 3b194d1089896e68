"""After `skip_first_batches`, `gather_for_metrics` silently keeps the repeated samples.

The last step is filled up with samples from the start, which `gather_for_metrics` drops again. The
skipping loader cannot tell its batch size, the error is swallowed, and nothing is dropped.

The patch takes the batch size, and `drop_last`, from the loader that is skipped.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=1.9,<1.16")


@patch.probe
def loses_the_batch_size(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "DataLoaderShard.total_batch_size",
        faulty="batch_sampler.batch_size",
        fixed="SkipBatchSampler",
    )


@patch.after("accelerate.data_loader")
def pass_on_the_batch_size(module: ModuleType) -> None:
    def has_a_padded_step(dataloader: Any, num_batches: int = 0) -> bool:
        sampler = getattr(dataloader, "batch_sampler", None)
        return (
            isinstance(sampler, module.BatchSamplerShard)
            and bool(sampler.batch_size and sampler.even_batches and not sampler.drop_last)
            and len(dataloader.dataset) % dataloader.total_batch_size != 0
        )

    @patch.wrap(module, "skip_first_batches", when=has_a_padded_step)
    def skip_first_batches(original: Any, dataloader: Any, num_batches: int = 0) -> Any:
        rest = original(dataloader, num_batches)
        rest.batch_sampler.batch_size = dataloader.total_batch_size
        return rest
