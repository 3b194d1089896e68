"""The epoch after a resumed one silently has the same order again.

A loader counts its epochs, and seeds the sampler or the stream with the count. The resumed epoch is
read from the copy that `skip_first_batches` returns, so the program's own loader does not count it.
Every later epoch is one behind, unless the program calls `set_epoch`.

The patch passes the copy's count back when the copy has been read to its end.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=1.9")

WHOLE = "_autopatch_whole_loader"


def is_a_copy(self: Any) -> bool:
    return WHOLE in vars(self)


def pass_the_count_back(loader: Any) -> None:
    while is_a_copy(loader):
        whole = vars(loader)[WHOLE]
        whole.iteration, loader = loader.iteration, whole


for loader_class in ("DataLoaderShard", "DataLoaderDispatcher"):
    patch.edit(
        "accelerate.data_loader",
        "self.iteration += 1",
        "self.iteration += 1; _pass_the_count_back(self)",
        within=f"{loader_class}.__iter__",
        names={"_pass_the_count_back": pass_the_count_back},
        when=is_a_copy,
    )


@patch.after("accelerate.data_loader")
def link_the_copy(module: ModuleType) -> None:
    @patch.wrap(module, "skip_first_batches")
    def skip_first_batches(original: Any, dataloader: Any, num_batches: int = 0) -> Any:
        rest = original(dataloader, num_batches)
        if "iteration" in vars(dataloader):
            vars(rest)[WHOLE] = dataloader
        return rest

    patch.watch(module, "skip_first_batches", when=lambda *args, **kwargs: False)
