"""After `load_state`, a shuffled loader silently repeats some samples and leaves out others.

`save_state` records neither a loader's epoch nor the random state that its order was drawn from. So
`skip_first_batches`, or a stateful loader, skips the start of another order. On several ranks, or
with a seedable sampler or a stream, the run also goes through the orders of its first epochs again.

The patch adds both to each rank's file of random states. A program that goes on within the epoch
gets that epoch's order back. One that starts an epoch anew gets a new order, as before. A
checkpoint that was saved without the patch loads as before.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from types import ModuleType, SimpleNamespace
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=1.9")

KEY = "autopatch_loader_orders"
ORDER = "_autopatch_order"


def order_of(loader: Any) -> Any:
    """Where a loader stands. The copies that `skip_first_batches` makes share it.

    It has no class of its own, so that a pickled loader can be read without autopatch.
    """
    unread = SimpleNamespace(
        start=None,  # the newest epoch's number, and the random states at its start
        is_unfinished=False,
        is_at_last_batch=False,
        is_loaded=False,  # from `load_state` until the loader is next read
        when_built=None,  # the random states when a stateful loader made its first iterator
    )
    return vars(loader).setdefault(ORDER, unread)


def generators_of(loader: Any) -> dict[str, Any]:
    import torch

    base = loader.base_dataloader
    sampler = base.sampler if base.batch_sampler is None else base.batch_sampler
    while hasattr(sampler, "batch_sampler"):
        sampler = sampler.batch_sampler
    sampler = getattr(sampler, "sampler", sampler)
    found = {"loader": base.generator, "sampler": getattr(sampler, "generator", None)}
    return {role: each for role, each in found.items() if isinstance(each, torch.Generator)}


def generator_states(loader: Any) -> dict[str, Any]:
    return {role: each.get_state() for role, each in generators_of(loader).items()}


def set_generator_states(loader: Any, states: dict[str, Any]) -> None:
    for role, generator in generators_of(loader).items():
        # Generators of different devices have states of different sizes.
        if role in states and states[role].shape == generator.get_state().shape:
            generator.set_state(states[role])


def random_states(loader: Any) -> dict[str, Any]:
    import numpy
    import torch

    return {
        "python": random.getstate(),
        "numpy": numpy.random.get_state(),
        "torch": torch.get_rng_state(),
        "generators": generator_states(loader),
    }


def set_global_states(states: dict[str, Any]) -> None:
    import numpy
    import torch

    random.setstate(states["python"])
    numpy.random.set_state(states["numpy"])
    torch.set_rng_state(states["torch"])


def saved_orders(loaders: Any) -> list[dict[str, Any] | None]:
    def saved(loader: Any) -> dict[str, Any] | None:
        order = vars(loader).get(ORDER)
        if not (order and order.start):
            return None
        is_in_it = order.is_at_last_batch or order.is_unfinished
        return {
            "epoch": order.start["epoch"] + order.is_at_last_batch
            if is_in_it
            else loader.iteration,
            "start": order.start,
            "is_unfinished": order.is_unfinished,
            "generators": generator_states(loader),
        }

    return [saved(loader) for loader in loaders]


def load_orders(loaders: Any, states: dict[str, Any]) -> None:
    for loader, saved in zip(loaders, states.get(KEY, ()), strict=False):
        if saved and "iteration" in vars(loader):
            loader.iteration = saved["epoch"]
            set_generator_states(loader, saved["generators"])
            order = order_of(loader)
            order.start, order.is_unfinished = saved["start"], saved["is_unfinished"]
            order.is_loaded, order.is_at_last_batch = True, False


def note_first_iterator(loader: Any) -> None:
    order_of(loader).when_built = random_states(loader)


def make_iterator_early(loader: Any, states: dict[str, Any]) -> None:
    """Let a stateful loader take up its loaded state, and undo the draws that this makes."""
    loader.set_epoch(loader.iteration)
    loader.base_dataloader.state_dict()
    set_global_states(states)
    set_generator_states(loader, states["generators"])


def seed_workers_anew(loader: Any, states: dict[str, Any]) -> None:
    """Workers never see the skipped rows, so with their old seeds they would repeat their draws."""
    import torch

    base = loader.base_dataloader
    torch.empty((), dtype=torch.int64).random_(generator=base.generator)
    base.generator = torch.Generator()
    base.generator.set_state(states["torch"])


def begin_epoch(loader: Any) -> dict[str, Any] | None:
    """Record the epoch's start, or go back to it. Returns the states to go on with after that."""
    import torch

    order, now, base = order_of(loader), random_states(loader), loader.base_dataloader
    is_loaded, order.is_loaded = order.is_loaded, False
    has_state = bool(getattr(base, "next_iter_state", None))
    goes_on = has_state or vars(loader).get("_autopatch_skips")
    start = order.start or {}
    if is_loaded and goes_on and order.is_unfinished and start["epoch"] == loader.iteration:
        if has_state and start["iterator_was_made"]:
            make_iterator_early(loader, now)
        set_global_states(start)
        set_generator_states(loader, start["generators"])
        is_stream = isinstance(base.dataset, torch.utils.data.IterableDataset)
        if base.num_workers and not (has_state or is_stream):
            seed_workers_anew(loader, now)
        return now
    was_made = getattr(base, "_initial_iter_for_state_dict", False)
    if is_loaded and has_state and not order.is_unfinished:
        make_iterator_early(loader, now)
    # Workers draw the order as soon as the iterator is made. Without them, the first batch does.
    is_drawn = bool(was_made and base.num_workers and order.when_built)
    states = order.when_built if is_drawn else now
    order.start = dict(states or {}, epoch=loader.iteration)
    order.start["iterator_was_made"] = was_made and not is_drawn
    return None


def read_epoch(original: Any, loader: Any) -> Iterator[Any]:
    order, afterwards = order_of(loader), begin_epoch(loader)
    try:
        for batch in original(loader):
            if afterwards:
                set_global_states(afterwards)
                afterwards = None
            order.is_at_last_batch = loader.end_of_dataloader
            order.is_unfinished = not loader.end_of_dataloader
            yield batch
        order.is_unfinished = False
    finally:
        order.is_at_last_batch = False
        if afterwards:
            set_global_states(afterwards)


patch.edit(
    "accelerate.checkpointing",
    'states["step"] = step',
    f'states["step"] = step; states["{KEY}"] = _saved_orders(dataloaders)',
    names={"_saved_orders": saved_orders},
)
patch.edit(
    "accelerate.checkpointing",
    'torch.set_rng_state(states["torch_manual_seed"])',
    'torch.set_rng_state(states["torch_manual_seed"]); _load_orders(dataloaders, states)',
    names={"_load_orders": load_orders},
    when=lambda states: any(states.get(KEY, ())),
)
patch.edit(
    "accelerate.data_loader",
    "self.dl_state_dict = ",
    "_note_first_iterator(self); self.dl_state_dict = ",
    within="DataLoaderAdapter.__init__",
    names={"_note_first_iterator": note_first_iterator},
)


@patch.after("accelerate.data_loader")
def follow_the_epochs(module: ModuleType) -> None:
    for loader_class in (module.DataLoaderShard, module.DataLoaderDispatcher):
        patch.wrap(loader_class, "__iter__")(read_epoch)
        patch.watch(loader_class, "__iter__", when=lambda self: order_of(self).is_loaded)

    @patch.wrap(module, "skip_first_batches")
    def skip_first_batches(original: Any, dataloader: Any, num_batches: int = 0) -> Any:
        rest = original(dataloader, num_batches)
        if "iteration" in vars(dataloader):
            vars(rest).update({ORDER: order_of(dataloader), "_autopatch_skips": num_batches})
        return rest
