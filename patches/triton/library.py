"""Triton's forks, and a key that keeps patched and unpatched runs apart in its caches.

Kernels and autotuning results are stored under `triton_key()`, which hashes Triton's files on disk
and so misses code that changed in memory.
"""

from __future__ import annotations

import functools
from types import ModuleType

import autopatch
from autopatch import Library

library = Library(
    tested="3.9.0",
    forks=[
        "flagtree",
        "pytorch-triton",
        "pytorch-triton-rocm",
        "pytorch-triton-xpu",
        "triton-ascend",
        "triton-nightly",
        "triton-rocm",
        "triton-windows",
        "triton-xpu",
    ],
)


# The function moved to the first of these in 3.5.
@library.after("triton.runtime.cache", "triton.compiler.compiler")
def key_the_caches(module: ModuleType) -> None:
    untagged = getattr(module, "triton_key", None)
    if untagged is None or untagged.__module__ != module.__name__:
        return

    @functools.wraps(untagged)
    def triton_key() -> str:
        return f"{untagged()}{autopatch.cache_tag('triton')}"

    for name in ("cache_clear", "cache_info"):
        if hasattr(untagged, name):
            setattr(triton_key, name, getattr(untagged, name))
    # Not `wrap`: for a cached function it would import wrapt during `import triton`.
    library.set(module, "triton_key", triton_key)
