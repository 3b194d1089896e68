import pathlib
import tempfile

from healthy_inputs import normal
from jax._src.lru_cache import LRUCache


def results():
    with tempfile.TemporaryDirectory() as folder:
        cache = LRUCache(folder, max_size=-1)
        cache.put("kernel", normal(1000).tobytes())
        yield "entry", cache.get("kernel")
        yield "files", sorted(path.name for path in pathlib.Path(folder).iterdir())
