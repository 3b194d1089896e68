"""How much longer FlagGems' patched operators take on inputs that were already right.

    python benchmarks/flag_gems_overhead.py

Needs a Hopper GPU with 8 GB free, and FlagGems. Two processes, one with autopatch disabled, take
turns on the GPU and on one core. Large tensors show what a patch costs in the kernel, and small
ones what its guards cost on the host. A ratio is the median, over the rounds, of the ratio of two
neighbouring batches of calls. Both processes use one fixed configuration for each tuned kernel, so
that neither is luckier in its tuning. Exits 1 if a ratio exceeds 1.05.
"""

import math
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

LIMIT = 1.05
ROUNDS = 31
BATCH_SECONDS = 0.003
SIDES = {"small": 64, "large": 8192}
GOOD_TILE = {"BLOCK_M": 128, "BLOCK_N": 128, "BLOCK_K": 64, "BLOCK_SIZE": 1024}
GOOD_ROW_TILE = {"BLOCK_M": 4, "BLOCK_N": 1024}

Cases = dict[str, Callable[[], Any]]


def fix_tuning() -> None:
    from triton.runtime import Autotuner

    prune = Autotuner.prune_configs

    def nearest_to_good_tile(tuner: Any, arguments: dict[str, Any]) -> list[Any]:
        tile = GOOD_TILE if "K" in arguments else GOOD_ROW_TILE

        def distance(config: Any) -> Any:
            return sum(abs(config.kwargs.get(name, size) - size) for name, size in tile.items())

        return [min(prune(tuner, arguments), key=distance)]

    Autotuner.prune_configs = nearest_to_good_tile


def make_cases(torch: Any, gems: Any, side: int) -> Cases:
    x, y, target = torch.rand(3, side, side, device="cuda", dtype=torch.float16)
    wide, row, column, mask = x.float(), y[0], y[0].view(-1, 1), y[:1] > 0.5
    index, across, wide_column = torch.arange(8, device="cuda"), x.t(), column.float()
    images = x.view(-1, 16, 16)
    functional = torch.nn.functional
    through_torch: Cases = {
        "mul": lambda: x * y,
        "mul, both transposed": lambda: across * across,
        "sqrt": x.sqrt,
        "fill_": lambda: target.fill_(1.0),
        "zero_": target.zero_,
        "zeros_like": lambda: torch.zeros_like(x),
        "log": x.log,
        "pow": lambda: x.pow(1.5),
        "square": x.square,
        "hardsigmoid": lambda: functional.hardsigmoid(x),
        "masked_fill": lambda: x.masked_fill(mask, 0.0),
        "mm": lambda: torch.mm(x, y),
        "mm, transposed": lambda: torch.mm(x, across),
        "mm, one float32 column": lambda: torch.mm(wide, wide_column),
        "mm, one float16 column": lambda: torch.mm(x, column),
        "addmm": lambda: torch.addmm(row, x, y),
        "dot": lambda: torch.dot(row, row),
        "sum": wide.sum,
        "sum of rows": lambda: x.sum(1),
        "prod": x.prod,
        "var": lambda: torch.var(wide, 1, correction=1),
        "max": x.max,
        "max of rows": lambda: x.max(1),
        "amax of rows": lambda: x.amax(1),
        "argmax": x.argmax,
        "argmax of rows": lambda: x.argmax(1),
        "argmin of rows": lambda: x.argmin(1),
        "topk": lambda: x.topk(4),
        "cumsum": lambda: x.cumsum(1),
        "softmax": lambda: x.softmax(1),
        "index_select": lambda: x.index_select(1, index),
        "layer_norm": lambda: functional.layer_norm(x, [side], row, row),
        "group_norm": lambda: functional.group_norm(images, 4),
    }
    direct: Cases = {
        "mul": lambda: gems.mul(x, y),
        "sqrt": lambda: gems.sqrt(x),
        "fill_": lambda: gems.fill_scalar_(target, 1.0),
        "mm": lambda: gems.mm(x, y),
        "sum of rows": lambda: gems.sum_dim(x, dim=[1]),
        "argmax of rows": lambda: gems.argmax(x, 1),
    }
    return through_torch | {f"{name}, direct": function for name, function in direct.items()}


def serve(connection: Connection) -> None:
    """Send the list of cases, then the seconds per call of each case that is asked for."""
    import torch

    fix_tuning()
    import flag_gems

    cases = {
        f"{size}: {name}": case
        for size, side in SIDES.items()
        for name, case in make_cases(torch, flag_gems, side).items()
    }
    flag_gems.enable()
    for function in cases.values():
        function()
    connection.send(list(cases))
    take_turns(connection, cases)


def take_turns(connection: Connection, cases: Cases) -> None:
    import torch

    # Cores differ in speed by more than the guards cost.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for name, count in iter(connection.recv, None):
        function = cases[name]
        function()
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            function()
        torch.cuda.synchronize()
        connection.send((time.perf_counter() - start) / count)


def start_worker(disable: str, cache: str, target: Callable[..., None] = serve) -> Connection:
    # The fixed configurations must not reach the user's own tuning database.
    os.environ.update(AUTOPATCH_DISABLE=disable, AUTOPATCH_STRICT="1", FLAGGEMS_CACHE_DIR=cache)
    os.environ.pop("FLAGGEMS_DB_URL", None)
    os.environ["PYTHONHASHSEED"] = "0"  # Collisions in dicts shift a process by a few per cent.
    ours, theirs = multiprocessing.Pipe()
    context = multiprocessing.get_context("spawn")
    context.Process(target=target, args=(theirs,), daemon=True).start()
    theirs.close()
    return ours


def time_calls(worker: Connection, name: str, count: int) -> float:
    worker.send((name, count))
    return float(worker.recv())


def compare(name: str, off: Connection, on: Connection) -> tuple[float, float]:
    """The seconds for a call without the patches, and the ratio."""
    count = math.ceil(BATCH_SECONDS / time_calls(off, name, 3))
    seconds: dict[Connection, list[float]] = {off: [], on: []}
    for turn in range(ROUNDS):
        for worker in (off, on) if turn % 2 else (on, off):
            seconds[worker].append(time_calls(worker, name, count))
    ratios = [after / before for before, after in zip(seconds[off], seconds[on], strict=True)]
    return statistics.median(seconds[off]), statistics.median(ratios)


def main() -> int:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        off, on = start_worker("1", first), start_worker("0", second)
        names, _ = off.recv(), on.recv()
        print(f"{'':36}{'off, us':>9}{'ratio':>8}")
        ratios = []
        for name in names:
            before, ratio = compare(name, off, on)
            ratios.append(ratio)
            print(f"{name:36}{before * 1e6:9.1f}{ratio:8.3f}")
        off.send(None)
        on.send(None)
        for process in multiprocessing.active_children():
            process.join()
    print(f"median ratio: {statistics.median(ratios):.3f}, largest: {max(ratios):.3f}")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
