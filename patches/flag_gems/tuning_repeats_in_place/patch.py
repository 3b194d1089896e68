"""The first `x.mul_(y)` of each size multiplies hundreds of times, and so does `leaky_relu_`.

A tuner times its kernel by running it on the caller's tensors. Where the result is written over an
operand, every trial is applied to it. That hits a broadcast `mul_`, such as the one that clips a
gradient, and `leaky_relu_` and `polygamma_`. Later calls are right, so the fault seems random.

The patch saves such a tensor before a configuration is timed, and puts it back afterwards. Calls
that don't tune pay nothing. Only git trees tune these operators, v5.3.4 among them.

Found by training transformers' models with FlagGems and with torch.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import layout

patch = Patch(kind="wrong-result", affects=[])

IN_PLACE = "mul", "leaky_relu", "polygamma"


@patch.probe
def a_tuned_kernel_writes_in_place(module: ModuleType) -> bool:
    files = [f"flag_gems.ops.{name}" for name in IN_PLACE]
    texts = [patch.source(file) for file in files if file in sys.modules]
    return any("tune" in text and "restore_value" not in text for text in texts)


def overwritten(tuner: Any, *args: Any, **options: Any) -> list[Any]:
    """The results of one of FlagGems' kernels that start where another of its arguments does."""
    if not tuner.base_fn.__module__.startswith("flag_gems."):
        return []
    given = dict(zip(tuner.arg_names, args, strict=False)) | options
    tensors = {name: value for name, value in given.items() if hasattr(value, "detach")}
    starts = [tensor.data_ptr() for tensor in tensors.values()]
    return [
        tensor
        for name, tensor in tensors.items()
        if name.startswith(("out", "o_")) and starts.count(tensor.data_ptr()) > 1
    ]


@patch.after("flag_gems.ops")
def fix(module: ModuleType) -> None:
    from triton.runtime import Autotuner

    @patch.wrap(Autotuner, "_bench", when=overwritten)
    def time_and_restore(original: Callable[..., Any], *args: Any, **options: Any) -> Any:
        saved = [(each, layout.row_major_copy(each)) for each in overwritten(*args, **options)]
        try:
            return original(*args, **options)
        finally:
            for tensor, values in saved:
                layout.store(tensor, values)
