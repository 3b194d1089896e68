"""Where the CuTe DSL's code comes from, and a key for a cache that outlives a change of patches.

The DSL's own cache needs nothing: it is keyed on the IR, which is traced anew in each process.
"""

from __future__ import annotations

import autopatch
from autopatch import Library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

library = Library(
    tested="4.9.0",
    parts=["nvidia-cutlass-dsl-libs-*"],
    prereleases=[
        "4.3.0.dev0",
        "4.4.0.dev0",
        "4.4.0.dev1",
        "4.5.0.dev0",
        "4.6.0.dev0",
        "4.8.0.dev0",
    ],
)


# FlashAttention's optional disk cache names its folder after its own sources and the DSL's version.
@library.after("flash_attn.cute.cache_utils", optional=True)
def key_flash_attention(cache: ModuleType) -> None:
    if hasattr(cache, "_compute_source_fingerprint"):
        untagged: Callable[[], str] = cache._compute_source_fingerprint

        def fingerprint() -> str:
            return untagged() + autopatch.cache_tag("cutlass", "tvm_ffi")

        vars(fingerprint).update(cache_clear=getattr(untagged, "cache_clear", None))
        library.set(cache, "_compute_source_fingerprint", fingerprint)
