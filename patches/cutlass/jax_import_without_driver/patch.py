"""`import cutlass` raises on a machine that has jax and no CUDA driver.

Importing `cutlass.jax` compiles a dummy function, and compiling needs the driver. So the package
cannot be imported on a build or CI machine, even by a program that never uses jax.

The patch skips that compilation, as 4.4.2 does. A program that calls `initialize_cutlass_dsl`
itself still gets it.

The compilation also made the symbols of libcute_dsl_runtime.so global, which precompiled kernels
depend on. The patch does that where the DSL loads them: in `cutlass.jax.register_ffi` and in
`cute.runtime.load_module`. A library that is opened some other way must be linked against the
runtime, as it must when jax is not installed.
"""

from __future__ import annotations

import sys

from autopatch import CannotTell, Patch

from .. import runtime_symbols

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="crash",
    affects=">=4.4,<4.4.2",
    upstream="https://github.com/NVIDIA/cutlass/issues/3083",
    distribution="nvidia-cutlass-dsl",
)


@patch.probe
def compiles_at_import(_module: ModuleType) -> bool:
    """Both hooks ask about `cutlass.jax.compile`, which the bridge loads before its `ffi`."""
    compiler = sys.modules.get("cutlass.jax.compile")
    if not hasattr(compiler, "get_or_compile_kernel"):
        raise CannotTell("the bridge has been rewritten")
    return hasattr(compiler, "initialize_cutlass_dsl")  # The fix removed it.


@patch.after("cutlass.jax.compile")
def skip_dummy_compilation(compiler: ModuleType) -> None:
    @patch.wrap(compiler, "initialize_cutlass_dsl")
    def initialize_cutlass_dsl(original: Callable[[], None]) -> None:
        caller = sys._getframe(2)
        if caller.f_globals.get("__name__") != "cutlass.jax":
            original()


@patch.after("cutlass.jax.ffi")
def publish_runtime_symbols(ffi: ModuleType) -> None:
    runtime_symbols.publish_on_registration(patch, ffi)

    @patch.wrap(sys.modules["cutlass.cute.runtime"], "load_module")
    def load_module(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        runtime_symbols.publish(ffi.find_cute_dsl_runtime_library())
        return original(*args, **kwargs)
