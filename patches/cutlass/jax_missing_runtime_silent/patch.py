"""The jax bridge says nothing when its runtime library is missing, and XLA fails later.

When libcute_dsl_runtime.so cannot be found, the bridge leaves its custom calls unregistered and
returns as if all were well. The program then meets an XLA error about an unknown custom call, which
names no cause.

The patch logs one warning for the process, on the `cutlass.jax.ffi` logger, whether the program
called `register_ffi` or `cutlass_call` did. It raises nothing, not even under `-W error`, because
lowering for `jax.export` works without the library.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="compat",
    affects=">=4.4",
    distribution="nvidia-cutlass-dsl",
)

WARNING = (
    "The CuTe DSL runtime library (libcute_dsl_runtime.so) was not found, so cutlass_call kernels "
    "cannot run in this process. Reinstall nvidia-cutlass-dsl, or set CUTE_DSL_LIBS to its path."
)


def registrar(ffi: ModuleType) -> str:
    """From 4.6.1, `cutlass_call` goes past `register_ffi` to a private function that both use."""
    return "_register_ffi" if hasattr(ffi, "_register_ffi") else "register_ffi"


@patch.probe
def logs_only_at_debug_level(ffi: ModuleType) -> bool:
    if registrar(ffi) != "register_ffi" and not hasattr(ffi, "_is_ffi_version_registered"):
        raise CannotTell("the bridge does not say what it has registered")
    return patch.finds(ffi, registrar(ffi), faulty="logger.debug", fixed=("warn", "logger.error"))


@patch.after("cutlass.jax.ffi")
def warn_once(ffi: ModuleType) -> None:
    warned = False

    @patch.wrap(ffi, registrar(ffi))
    def register(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        nonlocal warned
        result = original(*args, **kwargs)
        if not warned and not is_registered(ffi, *args, **kwargs):
            warned = True
            ffi.logger.warning(WARNING)
        return result


def is_registered(ffi: ModuleType, /, *args: Any, **kwargs: Any) -> bool:
    if registrar(ffi) == "register_ffi":
        return bool(ffi.is_ffi_registered())
    # The private registrar runs under the lock that `is_ffi_registered` would wait for.
    return bool(ffi._is_ffi_version_registered(*args, **kwargs))
