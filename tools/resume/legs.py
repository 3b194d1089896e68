"""Runs the legs of a run, each rank in a fork of this process, which has imported the framework."""

from __future__ import annotations

import datetime
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from pathlib import Path

import torch

from . import workload
from .comparison import Trace
from .plan import Leg, Setup

TIME_LIMIT = 120

Train = Callable[[Leg], None]


class LegError(Exception):
    """A leg raised, died or hung."""


def _join_ranks(rank: int, size: int, store: Path) -> None:
    os.environ.update(
        RANK=str(rank),
        LOCAL_RANK=str(rank),
        WORLD_SIZE=str(size),
        LOCAL_WORLD_SIZE=str(size),
        # Frameworks want an address, though the ranks meet through a file.
        MASTER_ADDR="127.0.0.1",
        MASTER_PORT="0",
        GLOO_SOCKET_IFNAME="lo",
    )
    torch.distributed.init_process_group(
        "gloo",
        store=torch.distributed.FileStore(str(store), size),
        rank=rank,
        world_size=size,
        timeout=datetime.timedelta(seconds=TIME_LIMIT),
    )


def _run_rank(train: Train, leg: Leg, rank: int, store: Path, results: Connection) -> None:
    torch.set_num_threads(1)
    try:
        if leg.setup.ranks > 1:
            _join_ranks(rank, leg.setup.ranks, store)
        train(leg)
        results.send(workload.trace)
    except Exception as error:
        results.send(LegError(f"{type(error).__name__}: {error}"[:200]))
    signal.pause()  # Another rank may still need this one, and taking gloo down can hang.


def _run_leg(train: Train, leg: Leg) -> list[Trace]:
    context = multiprocessing.get_context("fork")
    ranks, receivers, traces = [], [], {}
    with tempfile.TemporaryDirectory() as scratch:
        try:
            for rank in range(leg.setup.ranks):
                receiver, sender = context.Pipe(duplex=False)
                arguments = (train, leg, rank, Path(scratch, "store"), sender)
                process = context.Process(target=_run_rank, args=arguments)
                process.start()
                assert process.pid
                os.setpgid(process.pid, 0)  # The loader's workers are then ended with their rank.
                sender.close()
                ranks.append(process)
                receivers.append(receiver)
            while waiting := [each for each in receivers if each not in traces]:
                wait(waiting, TIME_LIMIT)
                ready = next((each for each in waiting if each.poll()), None)
                if ready is None:
                    raise LegError(f"no result in {TIME_LIMIT} s")
                traces[ready] = ready.recv()
                if isinstance(traces[ready], LegError):
                    raise traces[ready]
        except EOFError:
            raise LegError("a rank died") from None
        finally:
            for process in ranks:
                assert process.pid
                os.killpg(process.pid, signal.SIGKILL)
                process.join()
    return [traces[each] for each in receivers]


def run(train: Train, setup: Setup, stops: tuple[int, ...] = ()) -> list[Trace]:
    """By rank, what a run did over all its legs."""
    whole = [Trace() for _ in range(setup.ranks)]
    with tempfile.TemporaryDirectory() as folder:
        for index, stop in enumerate((*stops, None)):
            traces = _run_leg(train, Leg(setup, Path(folder), index > 0, stop))
            whole = [so_far.followed_by(new) for so_far, new in zip(whole, traces, strict=True)]
            if index == 0 and stop and len(whole[0].rates) != stop:
                raise LegError(f"it stopped after {len(whole[0].rates)} updates, not {stop}")
    return whole
