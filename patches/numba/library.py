"""Keeps patched and unpatched runs apart in the cache of `numba.jit(cache=True)`.

Its key has the date of the file on disk and the function's instructions. An edit leaves the date as
it is, and may change only a constant, or a function that is compiled into this one.
"""

from __future__ import annotations

import autopatch
from autopatch import Library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

library = Library()


@library.after("numba.core.caching")
def key_the_cache(module: ModuleType) -> None:
    @library.wrap(module.Cache, "_index_key")
    def _index_key(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        key, tag = original(*args, **kwargs), autopatch.cache_tag()
        return (*key, tag) if tag else key
