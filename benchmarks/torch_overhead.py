"""What torch's patches cost code that was already right.

    python benchmarks/torch_overhead.py [--device cuda] [CASE ...]

Run it where torch and autopatch are installed. In each case a patched and an unpatched process take
turns at a batch of calls, and the figure is the median ratio of their times: CPU time on a CPU, and
wall-clock time on a GPU.
"""

from __future__ import annotations

import argparse
import contextlib
import copy
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

BATCHES = 31
SECONDS_FOR_A_BATCH = 0.02
Call = Callable[[], object]


def mixed_precision_step(torch: Any, size: int) -> Call:
    """A compiled training step under autocast, with a norm that casts its result."""
    x, weight = torch.randn(size, size), torch.randn(size, size, requires_grad=True)

    @torch.compile
    def loss() -> Any:
        hidden = torch.nn.functional.gelu(x @ weight).float()
        hidden = hidden * hidden.square().mean(-1, keepdim=True).rsqrt()
        return (weight[0] * hidden.bfloat16()).sum()

    return lambda: torch.autocast(x.device.type, torch.bfloat16)(loss)().backward()


def cast_and_back(torch: Any, size: int) -> Call:
    """A compiled kernel whose rounding is kept."""
    x, kernel = torch.randn(size * 4, size), torch.compile(lambda x: (x * 3).bfloat16().float() + 1)
    return lambda: kernel(x)


def compiled_call(torch: Any, size: int, hook: str = "") -> Call:
    """The guards of 200 modules, around a graph that does nothing."""
    net, x = torch.nn.Sequential(*(torch.nn.Identity() for _ in range(200))), torch.ones(1)
    compiled = torch.compile(lambda x: net(x) + 1, backend="eager")
    if hook == "late":
        compiled(x)
    if hook:
        torch.nn.Identity().register_forward_hook(print)
    return lambda: compiled(x)


def load_optimizer(torch: Any, size: int) -> Call:
    weights = [torch.zeros(size, dtype=torch.bfloat16, requires_grad=True) for _ in range(200)]
    for weight in weights:
        weight.grad = torch.ones_like(weight)
    (optimizer := torch.optim.AdamW(weights)).step()
    saved = copy.deepcopy(optimizer.state_dict())
    return lambda: optimizer.load_state_dict(saved)


def load_checkpoint(torch: Any, size: int) -> Call:
    import torch.distributed.checkpoint as dcp

    net = torch.nn.Sequential(*(torch.nn.Linear(8, 8) for _ in range(20)))
    folder = tempfile.TemporaryDirectory()
    dcp.save({"net": net}, checkpoint_id=folder.name)
    return lambda: dcp.load({"net": net}, checkpoint_id=folder.name)


def sharded_weights(torch: Any) -> list[Any]:
    """On a mesh of one rank, so the figure leaves out the network."""
    from torch.distributed import _tensor, device_mesh

    device = torch.empty(0).device.type
    backend = "gloo" if device == "cpu" else "nccl"
    store = torch.distributed.HashStore()
    torch.distributed.init_process_group(backend, store=store, rank=0, world_size=1)
    mesh, placements = device_mesh.init_device_mesh(device, (1,)), [_tensor.Shard(0)]
    weights = [_tensor.distribute_tensor(torch.ones(8, 8), mesh, placements) for _ in range(50)]
    for weight in weights:
        weight.grad = weight.clone()
    return weights


def clip_sharded(torch: Any, size: int) -> Call:
    weights = sharded_weights(torch)
    return lambda: torch.nn.utils.clip_grad_norm_(weights, 1.0)


def add_sharded(torch: Any, size: int) -> Call:
    x, y, *_ = sharded_weights(torch)
    return lambda: x + y


def encoder(torch: Any, size: int, is_compiled: bool = False) -> Call:
    """Inference with a causal mask."""
    layer = torch.nn.TransformerEncoderLayer(size // 4, 4, size, batch_first=True).eval()
    x, mask = torch.randn(8, size // 8, size // 4), torch.ones(size // 8, size // 8).triu(1).bool()
    run = torch.no_grad()(torch.compile(layer) if is_compiled else layer)
    return lambda: run(x, mask)


CASES: dict[str, Callable[[Any, int], Call]] = {
    "mixed_precision_step": mixed_precision_step,
    "cast_and_back": cast_and_back,
    "compiled_call": compiled_call,
    "compiled_call_early_hook": lambda torch, size: compiled_call(torch, size, "early"),
    "compiled_call_late_hook": lambda torch, size: compiled_call(torch, size, "late"),
    "load_optimizer": load_optimizer,
    "load_checkpoint": load_checkpoint,
    "clip_sharded": clip_sharded,
    "add_sharded": add_sharded,
    "encoder": encoder,
    "encoder_compiled": lambda torch, size: encoder(torch, size, is_compiled=True),
}


def serve(case: str, device: str) -> None:
    """For each number on stdin, make that many calls, and print the seconds that one took."""
    import torch

    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # gloo prints to stdout.
    is_gpu = device != "cpu"
    # A default device is a torch function mode, which would turn the encoder's fast path off.
    with torch.device(device):
        call = CASES[case](torch, 4096 if is_gpu else 256)
    clock = time.perf_counter if is_gpu else time.process_time
    for line in sys.stdin:
        start = clock()
        for _ in range(int(line)):
            call()
        if is_gpu:
            torch.cuda.synchronize()
        print((clock() - start) / int(line), file=answers, flush=True)


def compare(case: str, device: str) -> str:
    def batch(processes: list[subprocess.Popen[str]], calls: int) -> list[float]:
        for process in processes:
            print(calls, file=process.stdin, flush=True)
        return [float(process.stdout.readline()) for process in processes if process.stdout]

    command = [sys.executable, "-W", "ignore", __file__, "--serve", "--device", device, case]
    shared = os.environ | {"OMP_NUM_THREADS": "1"}
    shared |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    with contextlib.ExitStack() as stack:
        off, on = (
            stack.enter_context(
                subprocess.Popen(
                    command,
                    env=shared | {switch: "1"},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for switch in ("AUTOPATCH_DISABLE", "AUTOPATCH_STRICT")
        )
        batch([off, on], 3)  # They compile side by side.
        calls = max(1, round(SECONDS_FOR_A_BATCH / batch([off], 5)[0]))
        pairs = [(*batch([off], calls), *batch([on], calls)) for _ in range(BATCHES)]
    low, ratio, high = statistics.quantiles(patched / plain for plain, patched in pairs)
    microseconds = statistics.median(plain for plain, _ in pairs) * 1e6
    return f"{case:26}{ratio:6.3f}  (quartiles {low:.3f}, {high:.3f}) of {microseconds:,.0f} us"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no case is named {', '.join(sorted(unknown))}")
    if options.serve:
        serve(options.cases[0], options.device)
    else:
        for case in options.cases or CASES:
            print(compare(case, options.device), flush=True)


if __name__ == "__main__":
    main()
