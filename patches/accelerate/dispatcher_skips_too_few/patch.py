"""With `dispatch_batches` and map-style data, `skip_first_batches` silently skips too few.

A step of such a loader takes one batch for each rank, and only as many batches as steps are
skipped. On eight ranks, a resumed run repeats seven eighths of what it had read in that epoch.

The patch skips one batch for each rank and step.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=1.9")


@patch.probe
def counts_batches_for_steps(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "skip_first_batches",
        faulty="SkipBatchSampler(batch_sampler, skip_batches=num_batches)",
        fixed="num_processes",
    )


@patch.after("accelerate.data_loader")
def skip_whole_steps(module: ModuleType) -> None:
    def takes_a_batch_for_each_rank(dataloader: Any, num_batches: int = 0) -> bool:
        return (
            issubclass(type(dataloader), module.DataLoaderDispatcher)
            and not isinstance(dataloader.dataset, module.IterableDataset)
            and not (dataloader.split_batches or dataloader.submesh_tp)
            and dataloader.state.num_processes > 1
            and num_batches > 0
        )

    @patch.wrap(module, "skip_first_batches", when=takes_a_batch_for_each_rank)
    def skip_first_batches(original: Any, dataloader: Any, num_batches: int = 0) -> Any:
        batches = num_batches * dataloader.state.num_processes
        return original(dataloader, min(batches, len(dataloader.base_dataloader)))
