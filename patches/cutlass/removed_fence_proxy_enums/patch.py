"""Kernels that pass `cute.arch.ProxyKind` or `SharedSpace` to `fence_proxy` fail to compile.

4.6.0 stopped exporting the two enums from `cute.arch`, and refuses their members where it wants a
string. The CUDA 13 builds of 4.4 and 4.5 do the same under the version numbers of the default
builds, so the probe decides on every release.

The patch exports the enums again, and has each member count as its string. That holds for the
`SharedSpace` of `cute.arch.load` and `store` too. Strings compile exactly as before. Other enums,
such as `RoundingModeKind`, are not restored.

A restored name answers `hasattr` with True. The patch is on by default all the same, because the
code that needs it is any kernel, not one package, and because the answer is true: both names come
back together, and a check that picks the old spelling gets the same instruction. Only code that
takes them as a sign of an older release is misled; disable the patch for that.
"""

from __future__ import annotations

import sys

from autopatch import CannotTell, Patch

from .. import old_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

patch = Patch(
    kind="compat",
    affects=">=4.6",
    upstream="https://github.com/flashinfer-ai/flashinfer/issues/3071",
    distribution="nvidia-cutlass-dsl",
    trust_version=False,
)

NAMES = ("ProxyKind", "SharedSpace")
DIALECT = "cutlass._mlir.dialects.nvvm"


@patch.probe
def hides_the_enums(arch: ModuleType) -> bool:
    if all(hasattr(arch, name) for name in NAMES):
        return False
    dialect, wrappers = sys.modules.get(DIALECT), getattr(arch, "nvvm_wrappers", None)
    if hasattr(wrappers, "_enhance_enum_with_str_mapping") and all(
        hasattr(dialect, name) for name in NAMES
    ):
        return True
    raise CannotTell("the enums are gone, and so is what would restore them")


@patch.after("cutlass.cute.arch")
def restore_enums(arch: ModuleType) -> None:
    wrappers = arch.nvvm_wrappers
    for name in NAMES:
        # The DSL would add `from_str` at first use. Wrapping that, and not `fence_proxy`, keeps our
        # frames out of the source locations that the DSL takes from the stack.
        enum = wrappers._enhance_enum_with_str_mapping(getattr(sys.modules[DIALECT], name))
        patch.wrap(enum, "from_str")(accept_members)
        old_names.restore(patch, wrappers, name, enum, starred=False)
        old_names.restore(patch, arch, name, enum, starred=True)


def accept_members(original: Callable[..., Any], enum: type, spelling: object) -> Any:
    return original(enum, str(spelling) if isinstance(spelling, enum) else spelling)
