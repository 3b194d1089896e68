"""How much longer FlagGems' patched operators take on large inputs that were already right.

    python benchmarks/flag_gems_overhead.py

Needs a Hopper GPU with 8 GB free, and FlagGems. Two processes, one with autopatch disabled, take
turns on the GPU. Each figure is the median over the rounds of the wall time of 20 ms of calls,
so the wrappers' time on the host counts. Both use one fixed configuration for each tuned kernel,
so that neither is luckier in its tuning. Exits 1 if a ratio exceeds 1.05.
"""

import contextlib
import importlib
import math
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from typing import Any

LIMIT = 1.05
ROUNDS = 11
BATCH_SECONDS = 0.02
SIDE = 16384
GOOD_TILE = {"BLOCK_M": 128, "BLOCK_N": 128, "BLOCK_K": 64, "BLOCK_SIZE": 1024}
GOOD_FLOAT64_TILE = {"BLOCK_M": 16, "BLOCK_N": 64, "BLOCK_K": 64}  # to fit in shared memory


def fix_tuning() -> None:
    from triton.runtime import Autotuner

    prune = Autotuner.prune_configs

    def nearest_to_good_tile(tuner: Any, arguments: dict[str, Any]) -> list[Any]:
        tile = GOOD_FLOAT64_TILE if arguments.get("IS_FP64") else GOOD_TILE

        def distance(config: Any) -> Any:
            return sum(abs(config.kwargs.get(name, size) - size) for name, size in tile.items())

        return [min(prune(tuner, arguments), key=distance)]

    Autotuner.prune_configs = nearest_to_good_tile


def make_cases(torch: Any, gems: Any) -> dict[str, tuple[Any, ...]]:
    """Map each case's name to its direct call and, where torch has one, its call through torch."""
    x, y = torch.rand(2, SIDE, SIDE, device="cuda", dtype=torch.float16)
    target = torch.empty_like(x)
    a, b, c = (each.flatten()[: 8192**2].view(8192, 8192) for each in (x, y, target))
    wide_a, wide_b = torch.rand(2, 4096, 4096, device="cuda")
    one, vector, column = x[0, 0], y[0].view(-1, 1), target[0].view(-1, 1)
    generic_fill = importlib.import_module("flag_gems.ops.fill")
    cases: dict[str, tuple[Any, ...]] = {
        "mul": (gems.mul, torch.mul, x, y),
        "mul, both transposed": (gems.mul, torch.mul, x.t(), y.t()),
        "sqrt": (gems.sqrt, torch.sqrt, x),
        "sqrt, transposed": (gems.sqrt, torch.sqrt, x.t()),
        "sqrt_": (gems.sqrt_, torch.Tensor.sqrt_, target.fill_(1)),
        "fill_, number": (gems.fill_scalar_, torch.Tensor.fill_, target, 1.0),
        "fill_, tensor": (gems.fill_tensor_, torch.Tensor.fill_, target, one),
        "fill_, transposed": (gems.fill_scalar_, torch.Tensor.fill_, target.t(), 1.0),
        "fill, out=": (lambda: gems.fill_scalar_out(x, 1.0, out=target), None),
        "generic fill_": (generic_fill.fill_scalar_, None, target, 1.0),
        "mm": (gems.mm, torch.mm, a, b),
        "mm, transposed": (gems.mm, torch.mm, a, b.t()),
        "mm, out=": (lambda: gems.mm_out(a, b, out=c), lambda: torch.mm(a, b, out=c)),
        "mm, float32": (gems.mm, torch.mm, wide_a, wide_b),
        "mm, one column": (gems.mm, torch.mm, x, vector),
        "mm, one column, out=": (lambda: gems.mm_out(x, vector, out=column), None),
    }
    if "IS_FP64" in importlib.import_module("flag_gems.ops.mm").mm_kernel_general.arg_names:
        cases["mm, float64"] = gems.mm, torch.mm, wide_a.double(), wide_b.double()
    return cases


def serve(connection: Connection) -> None:
    """Send the list of cases, then the seconds per call of each case that is asked for."""
    import torch

    fix_tuning()
    import flag_gems

    calls: dict[str, tuple[Any, Any, list[Any]]] = {}
    for name, (direct, dispatched, *args) in make_cases(torch, flag_gems).items():
        calls[name] = contextlib.nullcontext, direct, args
        if dispatched:
            calls[f"{name} (use_gems)"] = flag_gems.use_gems, dispatched, args
    connection.send(list(calls))
    for name, count in iter(connection.recv, None):
        context, function, args = calls[name]
        with context():
            function(*args)
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(count):
                function(*args)
            torch.cuda.synchronize()
            seconds = (time.perf_counter() - start) / count
        connection.send(seconds)


def start_worker(disable: str, cache: str) -> Connection:
    # The fixed configurations must not reach the user's own tuning database.
    os.environ.update(AUTOPATCH_DISABLE=disable, AUTOPATCH_STRICT="1", FLAGGEMS_CACHE_DIR=cache)
    os.environ.pop("FLAGGEMS_DB_URL", None)
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=serve, args=(theirs,), daemon=True).start()
    theirs.close()
    return ours


def time_calls(worker: Connection, name: str, count: int) -> float:
    worker.send((name, count))
    return float(worker.recv())


def compare(name: str, off: Connection, on: Connection) -> tuple[float, float]:
    count = math.ceil(BATCH_SECONDS / time_calls(off, name, 3))
    seconds: dict[Connection, list[float]] = {off: [], on: []}
    for turn in range(ROUNDS):
        for worker in (off, on) if turn % 2 else (on, off):
            seconds[worker].append(time_calls(worker, name, count))
    return statistics.median(seconds[off]), statistics.median(seconds[on])


def main() -> int:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        off, on = start_worker("1", first), start_worker("0", second)
        names, _ = off.recv(), on.recv()
        print(f"{'':36}{'off, ms':>9}{'on, ms':>9}{'ratio':>8}")
        worst = 0.0
        for name in names:
            before, after = compare(name, off, on)
            worst = max(worst, after / before)
            print(f"{name:36}{before * 1e3:9.3f}{after * 1e3:9.3f}{after / before:8.3f}")
        off.send(None)
        on.send(None)
        for process in multiprocessing.active_children():
            process.join()
    print(f"largest ratio: {worst:.3f}")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
