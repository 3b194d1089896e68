"""What the reproducers of accelerate share."""

import datetime
import multiprocessing
import os
import signal
import tempfile
from multiprocessing.connection import Connection
from typing import Any


def accelerator(project: Any = None, **loader_options: Any) -> Any:
    """A new one, with the random state that a job has at its start."""
    from accelerate import Accelerator
    from accelerate.utils import DataLoaderConfiguration, set_seed

    set_seed(0)
    options = DataLoaderConfiguration(**loader_options)
    return Accelerator(cpu=True, dataloader_config=options, project_config=project)


def loader(job: Any, size: int = 16, **options: Any) -> Any:
    """Batches of two row numbers."""
    from torch.utils.data import DataLoader

    return job.prepare(DataLoader(range(size), batch_size=2, **options))


def rows(batches: Any) -> list[int]:
    return [row for batch in batches for row in batch.tolist()]


def _run_rank(check: Any, rank: int, folder: str, results: Connection) -> None:
    import torch

    torch.set_num_threads(1)  # OpenMP would wait for the parent's threads, which a fork lacks.
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2", LOCAL_WORLD_SIZE="2")
    # accelerate wants an address, though the ranks meet through a file.
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT="0", GLOO_SOCKET_IFNAME="lo")
    try:
        store = torch.distributed.FileStore(os.path.join(folder, "store"), 2)
        limit = datetime.timedelta(seconds=60)
        torch.distributed.init_process_group(
            "gloo", store=store, rank=rank, world_size=2, timeout=limit
        )
        results.send(check(os.path.join(folder, "checkpoint")))
    except Exception as error:
        results.send(RuntimeError(repr(error)))
    signal.pause()  # The other rank may still need this one, and taking gloo down can hang.


def on_two_ranks(check: Any) -> list[Any]:
    """What `check(folder)` returns in each of two forked ranks, which share the folder."""
    from accelerate.state import AcceleratorState, GradientState

    AcceleratorState._reset_state(reset_partial_state=True)
    GradientState._reset_state()
    context, ranks, found = multiprocessing.get_context("fork"), [], []
    with tempfile.TemporaryDirectory() as folder:
        try:
            for rank in range(2):
                receiver, sender = context.Pipe(duplex=False)
                process = context.Process(target=_run_rank, args=(check, rank, folder, sender))
                process.start()
                sender.close()
                ranks.append((process, receiver))
            for _, receiver in ranks:
                found.append(receiver.recv())
                if isinstance(found[-1], RuntimeError):
                    raise found[-1]
        finally:
            for process, _ in ranks:
                process.kill()
                process.join()
    return found
