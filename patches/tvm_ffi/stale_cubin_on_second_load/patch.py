"""A second `load_inline` with the same `build_directory` runs the first image and the first code.

The library is built again under the same path, and `dlopen` answers a path that the process has
loaded with the library that it has already.

The patch remembers the content of each library that `tvm_ffi.cpp.load` and `load_inline` load. If
the file differs the next time, it loads a copy in the same folder, named after the new content.
Modules that were loaded earlier go on working. For a changed image to reach the file at all,
`tvm_ffi.stale_cubin_in_build_directory` must be on too.

Limits: one copy stays in the build folder for each content. A library that is loaded in another
way, as by `tvm_ffi.load_module(build_inline(...))`, is not seen. The new library's static
initializers run, as they would in another build folder.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=0.1.4",
    distribution="apache-tvm-ffi",
)

# Outside the hook, since the libraries stay loaded when the module is reloaded.
_first_digests: dict[str, str] = {}


@patch.probe
def loads_what_it_built_by_path(module: ModuleType) -> bool:
    return patch.finds(module, "load_inline", faulty="load_module(build_inline(")


@patch.after("tvm_ffi.cpp.extension")
def load_by_content(extension: ModuleType) -> None:
    @patch.wrap(extension, "load_module")
    def load_module(original: Callable[..., Any], /, path: Any, *args: Any, **kwargs: Any) -> Any:
        return original(_path_that_loads_afresh(os.fspath(path)), *args, **kwargs)

    patch.watch(extension, "load_module", when=_change_detector())


def _change_detector() -> Callable[..., bool]:
    """A guard with a memory of its own, since the fix does not run under `--observe`."""
    first: dict[str, int] = {}

    def has_changed(path: Any, *_args: Any, **_kwargs: Any) -> bool:
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            content = hash(file.read())
        return first.setdefault(os.fspath(path), content) != content

    return has_changed


def _path_that_loads_afresh(path: str) -> str:
    from hashlib import sha256

    from autopatch import write_atomically

    try:
        with open(path, "rb") as file:
            content = file.read()
    except OSError:
        return path  # tvm-ffi reports it
    digest = sha256(content).hexdigest()[:16]
    if _first_digests.setdefault(path, digest) == digest:
        return path
    stem, suffix = os.path.splitext(path)
    # Beside the original, so that an rpath of $ORIGIN means the same.
    copy = f"{stem}-{digest}{suffix}"
    if not os.path.exists(copy):
        write_atomically(copy, content)
    return copy
