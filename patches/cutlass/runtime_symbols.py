"""Make the symbols of libcute_dsl_runtime.so visible to the kernels that are linked against it."""

from __future__ import annotations

from autopatch import Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any


def publish(path: str | None) -> None:
    """Open the library globally. That also promotes one that is already open locally."""
    import contextlib
    import ctypes

    if path:
        # The DSL opens the same path next, and decides whether a bad one is an error.
        with contextlib.suppress(OSError):
            ctypes.CDLL(path, mode=ctypes.RTLD_GLOBAL)


def publish_on_registration(patch: Patch, ffi: ModuleType) -> None:
    """Have `cutlass.jax.ffi.register_ffi` publish the library before it hands it to XLA."""

    @patch.wrap(ffi, "register_ffi")
    def register_ffi(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        publish(ffi.find_cute_dsl_runtime_library())
        return original(*args, **kwargs)
