"""Code compiled under bfloat16 autocast is served from the cache to a run under float16.

The key of the AOTAutograd cache says whether autocast is on, but not with which type. A job that
changes its precision, or shares a cache folder with one that differs, silently computes in the
other type. It was found by comparing the keys of 2.9 with those of 2.13.

The patch adds the types to the key.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.5,<2.13",
)


@patch.probe
def leaves_out_the_type(module: ModuleType) -> bool:
    return patch.finds(
        module,
        faulty=("class AOTAutogradCache:", "class AOTAutogradCache("),
        fixed="torch.get_autocast_dtype(",
    )


@patch.after("torch._functorch._aot_autograd.autograd_cache")
def add_the_types(module: ModuleType) -> None:
    import torch

    @patch.wrap(module.AOTAutogradCacheDetails, "__init__")
    def __init__(original: Any, /, self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        devices = ("cpu", "cuda", "xpu", "hpu", "mps", torch._C._get_privateuse1_backend_name())
        # Every attribute goes into the key.
        self.autocast_dtypes = [
            (device, str(torch.get_autocast_dtype(device)))
            for device in devices
            if torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device)
        ]
