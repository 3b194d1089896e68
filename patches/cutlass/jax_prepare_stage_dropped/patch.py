"""The jax bridge registers its XLA custom calls without their `prepare` handler.

`cutlass.jax.register_ffi` builds a handler for each stage of a call, and then gives XLA only the
one for `execute`. Later releases register them all.

The patch completes the handlers on their way to `jax.ffi.register_ffi_target`, so each target is
still registered once. jax itself is not changed.

It is opt-in: no wrong result is known to come of the missing stage, and the patch makes XLA run
native code that this release never ran. On an H100 with jax 0.11.2, a small kernel gave the same
results with it as without.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

from ..overlay import Overlay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="compat",
    affects="==4.4.2",
    distribution="nvidia-cutlass-dsl",
    opt_in=True,
)


@patch.probe
def picks_execute_from_several_stages(ffi: ModuleType) -> bool:
    source = patch.source(ffi, "_register_ffi" if hasattr(ffi, "_register_ffi") else "register_ffi")
    if "stage" not in source or "prepare" not in patch.source(ffi):
        raise CannotTell("the bridge knows no prepare stage")
    return "execute" in source  # The fixed code names no single stage.


@patch.after("cutlass.jax.ffi")
def register_every_stage(ffi: ModuleType) -> None:
    import ctypes

    jax = ffi.jax

    def register_ffi_target(name: str, _execute: object, *args: Any, **kwargs: Any) -> Any:
        library = ctypes.CDLL(ffi.find_cute_dsl_runtime_library())
        handlers = {
            stage: jax.ffi.pycapsule(getattr(library, symbol))
            for stage, symbol in ffi._CUTLASS_CALL_TARGETS[name].items()
        }
        return jax.ffi.register_ffi_target(name, handlers, *args, **kwargs)

    patch.set(
        ffi, "jax", Overlay(jax, ffi=Overlay(jax.ffi, register_ffi_target=register_ffi_target))
    )
