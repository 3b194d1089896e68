"""Kernels that call `cute.make_fragment` fail to compile with AttributeError.

4.6.0 removed the deprecated `make_fragment`, which only called `make_rmem_tensor` with the same
arguments. The patch binds the old name to that function, in `cute` and in `cute.tensor`.

A restored name answers `hasattr` with True. The patch is on by default all the same, because the
code that needs it is any kernel, not one package, and because the answer is true: a check that
picks the old spelling calls the very same function, and one that adds this alias itself has nothing
left to do. Only code that takes the name as a sign of a release before 4.6 is misled; disable the
patch for that.
"""

from __future__ import annotations

import sys

from autopatch import CannotTell, Patch

from .. import old_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

patch = Patch(
    kind="compat",
    affects=">=4.6",
    upstream="https://github.com/flashinfer-ai/flashinfer/pull/3922",
    distribution="nvidia-cutlass-dsl",
)


@patch.probe
def has_only_the_new_name(cute: ModuleType) -> bool:
    if not (hasattr(cute, "make_fragment") or hasattr(cute, "make_rmem_tensor")):
        raise CannotTell("the function is under neither name")
    return not hasattr(cute, "make_fragment")


@patch.after("cutlass.cute")
def restore_function(cute: ModuleType) -> None:
    for module in (sys.modules["cutlass.cute.tensor"], cute):
        old_names.restore(patch, module, "make_fragment", cute.make_rmem_tensor, starred=True)
