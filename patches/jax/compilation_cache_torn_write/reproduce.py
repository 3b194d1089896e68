"""A write that stops half way poisons an entry of the persistent compilation cache for good.

LRUCache.put writes straight to the entry's final name and never replaces an entry that
exists. After a full disk or a killed worker, each later run reads the stump, warns and
compiles again. Right: a failed put leaves no entry, and the next put stores a whole one.
A file size limit stands in for the full disk.
"""

import contextlib
import importlib.util
import os
import signal
import tempfile

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    import resource

    from jax._src.lru_cache import LRUCache

    value = bytes(range(256)) * 256
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    max_sizes = [-1]  # No cap. A capped cache needs filelock.
    if importlib.util.find_spec("filelock"):
        max_sizes.append(10 * len(value))

    for max_size in max_sizes:
        with tempfile.TemporaryDirectory() as folder:
            cache = LRUCache(folder, max_size=max_size)
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(value) // 4, limits[1]))
            try:
                with contextlib.suppress(OSError):
                    cache.put("kernel", value)
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)

            next_run = LRUCache(folder, max_size=max_size)
            next_run.put("kernel", value)
            got = next_run.get("kernel") or b""
            if got != value:
                return f"max_size={max_size}: got {len(got)} bytes, expected {len(value)}"


if __name__ == "__main__":
    run(find_fault)
