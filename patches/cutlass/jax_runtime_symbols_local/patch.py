"""A `cutlass_call` kernel fails with "Symbols not found" in a process that compiled nothing.

`cutlass.jax.register_ffi` opens libcute_dsl_runtime.so with local visibility, but that library
links each kernel against the global symbols of the process. Compiling anything makes them global as
a side effect, so the failure hits processes that only run kernels, such as one that calls a
serialized `jax.export`.

The patch opens the library globally when `register_ffi` is called. Importing loads nothing.

There is no probe. The fix in 4.6.0 lies inside the native library, and the Python is unchanged.
"""

from __future__ import annotations

from autopatch import Patch

from .. import runtime_symbols

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

patch = Patch(
    kind="crash",
    affects=">=4.4.2,<4.6",
    distribution="nvidia-cutlass-dsl",
)


@patch.after("cutlass.jax.ffi")
def publish_runtime_symbols(ffi: ModuleType) -> None:
    runtime_symbols.publish_on_registration(patch, ffi)
