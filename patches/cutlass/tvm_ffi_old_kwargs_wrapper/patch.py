"""Compiling with `--enable-tvm-ffi` raises TypeError beside apache-tvm-ffi 0.1.5 to 0.1.9.

The DSL passes `map_dataclass_to_tuple` to tvm-ffi's `make_kwargs_wrapper` for every function that
has an argument, even if none is a dataclass. tvm-ffi knows that parameter only from 0.1.10, and the
DSL declares no minimum version.

Once the DSL has loaded its TVM-FFI support, the patch has `make_kwargs_wrapper` ignore the argument
when it is empty. A function that does take a dataclass cannot work with such a tvm-ffi: its error
now says to upgrade.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="compat",
    affects=">=4.6",
    upstream="https://github.com/flashinfer-ai/flashinfer/pull/3922",
    distribution="nvidia-cutlass-dsl",
    requires={"apache-tvm-ffi": ">=0.1.5,<0.1.10"},
)


@patch.probe
def passes_dataclass_names(provider: ModuleType) -> bool:
    source = patch.source(provider, "TVMFFIJitCompiledFunctionWithKwargs.__init__")
    if "make_kwargs_wrapper" not in source:
        raise CannotTell("the wrapper is made elsewhere")
    return "map_dataclass_to_tuple" in source


# This module imports tvm_ffi itself, and only loads for a program that compiles with it.
@patch.after("cutlass.cutlass_dsl.tvm_ffi_provider")
def drop_empty_argument(_provider: ModuleType) -> None:
    from tvm_ffi.utils import kwargs_wrapper

    @patch.wrap(kwargs_wrapper, "make_kwargs_wrapper")
    def make_kwargs_wrapper(
        original: Callable[..., Any],
        /,
        *args: Any,
        map_dataclass_to_tuple: Sequence[str] | None = None,
        **kwargs: Any,
    ) -> Any:
        if map_dataclass_to_tuple:
            raise TypeError(
                f"cannot pass a dataclass ({', '.join(map_dataclass_to_tuple)}) through this "
                "TVM-FFI: upgrade apache-tvm-ffi to 0.1.11 or later"
            )
        return original(*args, **kwargs)
