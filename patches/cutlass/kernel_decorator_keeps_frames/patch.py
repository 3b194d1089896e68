"""Defining a `@cute.kernel` keeps every local of the call stack alive until a garbage collection.

To learn where it was used, the decorator stores its own frame in one of its own variables. That
cycle holds all the callers' frames, and with them any tensor in their variables. With `gc` off,
as in many training loops, GPU memory leaks until it runs out. `cute.experimental.kernel` and
`cute.experimental.jit` do the same.

The patch answers these decorators' `inspect.currentframe()` with an object that only leads to the
caller, so no cycle forms. The decorators themselves, and the source locations they record, are
unchanged.

Releases before 4.3.4 keep the caller's frame on purpose, to look up names. That is left alone.
"""

from __future__ import annotations

import sys
from types import FrameType, ModuleType, SimpleNamespace

from autopatch import CannotTell, Patch

from ..overlay import Overlay

patch = Patch(
    kind="crash",
    affects=[">=4.6,<4.6.3", "==4.7.0", "==4.8.0.dev0"],
    upstream="https://github.com/NVIDIA/cutlass/issues/3421",
    distribution="nvidia-cutlass-dsl",
)

DECORATORS = ("jit", "kernel")


@patch.probe
def stores_own_frame(module: ModuleType) -> bool:
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    methods = [
        getattr(vars(owner).get(name), "__func__", None) for owner in classes for name in DECORATORS
    ]
    codes = [code for method in methods if (code := getattr(method, "__code__", None))]
    if any({"cur_frame", "current_frame"} & set(code.co_varnames) for code in codes):
        return True
    if any("f_back" in code.co_names for code in codes):
        return False  # It goes straight to its caller's frame.
    raise CannotTell("the decorators find their caller in an unknown way")


@patch.after("cutlass.base_dsl.dsl", "cutlass.cutlass_dsl.cutlass")
def withhold_own_frame(module: ModuleType) -> None:
    patch.set(module, "inspect", Overlay(module.inspect, currentframe=currentframe))


def currentframe() -> FrameType | SimpleNamespace:
    frame = sys._getframe(1)
    return SimpleNamespace(f_back=frame.f_back) if frame.f_code.co_name in DECORATORS else frame
