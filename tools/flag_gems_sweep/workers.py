"""Worker processes that share a queue of tasks, and are replaced when they die."""

from __future__ import annotations

import collections
import multiprocessing
import os
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

PATCHES = Path(__file__).parents[2] / "patches" / "flag_gems"


class Workers:
    """Each runs `serve(connection, *arguments)`. A subclass talks to it in `feed`."""

    def __init__(self, seconds: float, serve: Callable[..., None], *arguments: Any) -> None:
        self.deadline = time.monotonic() + seconds
        self.serve, self.arguments = serve, arguments
        self.tasks: collections.deque[Any] = collections.deque()

    def feed(self, connection: Connection) -> None:
        """Hand out tasks until there are none, the worker dies or the time is up."""
        raise NotImplementedError

    def has_work(self) -> bool:
        return bool(self.tasks)

    def run(self, jobs: int) -> None:
        with ThreadPoolExecutor(jobs) as pool:
            list(pool.map(self._keep_one_busy, range(jobs)))

    def receive(self, connection: Connection) -> Any:
        left = self.deadline - time.monotonic()
        if left < 0 or not connection.poll(left):
            raise TimeoutError
        return connection.recv()

    def _keep_one_busy(self, _: int) -> None:
        """An illegal access ends the CUDA context, so a worker that dies is followed by another."""
        while self.has_work() and time.monotonic() < self.deadline:
            ours, theirs = multiprocessing.Pipe()
            process = multiprocessing.get_context("spawn").Process(
                target=self.serve, args=(theirs, *self.arguments)
            )
            process.start()
            theirs.close()
            try:
                self.feed(ours)
            finally:
                ours.close()
                process.join(timeout=2)  # It removes its temporary files if it is given the time.
                process.kill()
                process.join()


def load_flag_gems(tune: bool) -> str:
    """In a worker. Returns the device: the GPU, or the CPU under Triton's interpreter."""
    warnings.simplefilter("ignore")
    sys.path.append(str(PATCHES))
    import reproduce_support

    torch, _, device = reproduce_support.load(tune)
    torch.set_num_threads(1)
    # By default torch's convolutions keep only ten bits of each operand, and are no reference.
    torch.backends.cudnn.allow_tf32 = False
    return str(device)


def received(connection: Connection) -> Iterator[Any]:
    """In a worker, its tasks."""
    try:
        while True:
            yield connection.recv()
    except EOFError:
        return


def describe(error: Exception) -> str:
    """One line, with the last places in FlagGems' operators that the error passed."""
    frames = traceback.extract_tb(error.__traceback__)
    inside = [frame for frame in frames if f"{os.sep}ops{os.sep}" in frame.filename][-2:]
    where = " ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in inside)
    text = " ".join(str(error.__cause__ or error).split())
    return f"{where} {type(error).__name__}: {text[-150:]}".strip()
