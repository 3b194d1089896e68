"""One entry without its access-time file stops all writes to a size-capped compilation cache.

Such an entry is left by a worker killed between put's two writes, or by a run with no
cap on the same folder. Eviction reads every entry's access time before each put and
raises FileNotFoundError. Right: the put succeeds. Needs filelock.
"""

import os
import tempfile

from autopatch.reproducer import run

os.environ.setdefault("JAX_PLATFORMS", "cpu")


def find_fault():
    from jax._src.lru_cache import LRUCache

    with tempfile.TemporaryDirectory() as folder:
        cache = LRUCache(folder, max_size=10_000)
        cache.put("old", b"old program")
        os.remove(os.path.join(folder, "old-atime"))
        try:
            cache.put("new", b"new program")
        except FileNotFoundError as exc:
            if "old-atime" not in str(exc):
                raise
            return "got FileNotFoundError for another entry's file, expected put to succeed"
        got = cache.get("new")
        if got != b"new program":
            return f"got {got!r}, expected b'new program'"


if __name__ == "__main__":
    run(find_fault)
