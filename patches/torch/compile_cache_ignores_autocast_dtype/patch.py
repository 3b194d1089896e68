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

from .. import autocasts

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
    seen: set[tuple[str, str]] = set()

    def follows_another_type(*args: Any, **kwargs: Any) -> bool:
        """For `impact`, which cannot see what other processes have left in the cache."""
        now = {(device, str(dtype)) for device, dtype in autocasts.active().items()}
        seen.update(now)
        return any(device in dict(now) for device, _ in seen - now)

    details = module.AOTAutogradCacheDetails

    @patch.wrap(details, "__init__", when=lambda *args, **kwargs: autocasts.active())
    def __init__(original: Any, /, self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        self.autocast_dtypes = str(autocasts.active())  # Every attribute goes into the key.

    patch.watch(details, "__init__", when=follows_another_type)
