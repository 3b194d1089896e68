"""Unrelated tensors are overwritten now and then, whenever an operator meets a new size.

FlagGems' tuner times a kernel on a stream of its own, which doesn't wait for the program's. torch
may have given the kernel's result the memory of a tensor that queued work has yet to read. The
trial overwrites that tensor, so a loss or a gradient is wrong or NaN in some runs and not in
others. The busier the GPU, the more often.

The patch waits for the program's stream before such a trial. Calls that don't tune pay nothing.
Only git trees tune on another stream, v5.3.4 among them.

Found by training transformers' models with FlagGems and with torch.
"""

from __future__ import annotations

from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=[])


@patch.probe
def trials_are_replayed_from_a_graph(module: ModuleType) -> bool:
    return "BenchmarkMode.REPLAY" in patch.source(module)


@patch.after("flag_gems.utils.libentry")
def fix(module: ModuleType) -> None:
    import torch
    from triton.runtime import Autotuner

    def would_overtake(tuner: Any, *args: Any, **options: Any) -> bool:
        protocol = getattr(tuner, "benchmark_protocol", None)
        is_replayed = protocol is not None and protocol.resolved_mode == "replay"
        return is_replayed and not torch.cuda.current_stream().query()

    @patch.wrap(Autotuner, "_bench", when=would_overtake)
    def wait_and_time(original: Callable[..., Any], *args: Any, **options: Any) -> Any:
        torch.cuda.current_stream().synchronize()
        return original(*args, **options)
