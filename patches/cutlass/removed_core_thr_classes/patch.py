"""Code that names `cute.core.ThrMma`, such as quack-kernels 0.5.0, raises AttributeError.

4.6.0 removed the deprecated `cute.core.ThrMma` and `cute.core.ThrCopy`. The patch binds the two
names to `cute.ThrMma` and `cute.ThrCopy`, the classes that they stood for.

A restored name answers `hasattr` with True. The patch is on by default all the same, because the
code that needs it is any kernel, not one package, and because the answer is true: a check that
picks the old spelling gets the same class, and one that adds this alias itself has nothing left to
do. Only code that takes the name as a sign of a release before 4.6 is misled; disable the patch for
that. Other names that 4.6.0 removed are not restored by this patch.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

from .. import old_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

patch = Patch(
    kind="compat",
    affects=">=4.6",
    upstream="https://github.com/vllm-project/vllm/issues/49005",
    distribution="nvidia-cutlass-dsl",
)

NAMES = ("ThrMma", "ThrCopy")


@patch.probe
def has_only_the_new_names(cute: ModuleType) -> bool:
    if all(hasattr(getattr(cute, "core", None), name) for name in NAMES):
        return False
    if hasattr(cute, "core") and all(hasattr(cute, name) for name in NAMES):
        return True
    raise CannotTell("the classes are under neither name")


# The classes do not exist yet when `cutlass.cute.core` ends.
@patch.after("cutlass.cute")
def restore_classes(cute: ModuleType) -> None:
    for name in NAMES:
        old_names.restore(patch, cute.core, name, getattr(cute, name), starred=False)
