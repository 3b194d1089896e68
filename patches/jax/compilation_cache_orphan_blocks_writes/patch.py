"""One entry without its access-time file stops all writes to a size-capped compilation cache.

With `jax_compilation_cache_max_size` set, each write first reads the `-atime` file of every entry,
and raises FileNotFoundError if one is missing. A killed worker leaves such an entry, and so does
every run that uses the same folder with no cap.

Before eviction, the patch gives each such entry an empty `-atime` file. jax reads that as time
zero, so these entries are the first to go.
"""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=0.4.31,<0.11.2",
    upstream="https://github.com/jax-ml/jax/issues/39880",
)


@patch.probe
def reads_access_times_unchecked(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "LRUCache._evict_if_needed",
        faulty="atime_path.read_bytes()",
        fixed="atime_path.exists()",
    )


@patch.after("jax._src.lru_cache")
def adopt_orphans(module: ModuleType) -> None:
    entry_suffix, access_suffix = module._CACHE_SUFFIX, module._ATIME_SUFFIX

    def keys(folder: Any, suffix: str) -> set[str]:
        return {path.name.removesuffix(suffix) for path in folder.glob(f"*{suffix}")}

    @patch.wrap(module.LRUCache, "_evict_if_needed")
    def _evict_if_needed(original: Any, /, self: Any, **kwargs: Any) -> Any:
        if self.eviction_enabled:  # Then the caller holds the lock.
            for key in keys(self.path, entry_suffix) - keys(self.path, access_suffix):
                # An empty file needs no block, and the disk may be full until eviction has run.
                (self.path / f"{key}{access_suffix}").write_bytes(b"")
        return original(self, **kwargs)
