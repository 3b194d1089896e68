"""The warp-level block-scaled FP4 MMA operations raise OpError on sm_121a.

`MmaMXF4Op` and `MmaMXF4NVF4Op` compare the target with sm_120a alone, although sm_121a has the same
instruction. 4.5.0 admits both.

The patch makes that one comparison accept sm_121a too. Every other check of these operations stays,
and the tcgen05 operations still refuse sm_121a, which lacks their instructions.

It was checked as far as compiling a kernel to a cubin for sm_121a, with the CUDA 13 build of 4.4.2,
and not on such a GPU. The assembler in the default CUDA 12 build refuses that kernel, for sm_120a
too.
"""

from __future__ import annotations

from autopatch import Patch

from ..overlay import Overlay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

patch = Patch(
    kind="crash",
    affects=[">=4.4,<4.5", "==4.5.0.dev0"],
    upstream="https://github.com/vllm-project/vllm/pull/40082",
    distribution="nvidia-cutlass-dsl",
)


class AnyOf:
    """Equal to each of its members."""

    def __init__(self, *members: object) -> None:
        self.members = members

    def __eq__(self, other: object) -> bool:
        return other in self.members


@patch.probe
def names_only_sm120(mma: ModuleType) -> bool:
    if "sm_121a" in str(
        getattr(getattr(mma, "MmaSM120BlockScaledOp", None), "admissible_archs", "")
    ):
        return False
    return patch.finds(
        mma, "MmaSM120BlockScaledOp.__post_init__", faulty="sm_120a", fixed="sm_121a"
    )


@patch.after("cutlass.cute.nvgpu.warp.mma")
def admit_sm121(mma: ModuleType) -> None:
    # The comparison is this module's only use of `Arch`. The list only feeds the error message.
    patch.set(mma, "Arch", Overlay(mma.Arch, sm_120a=AnyOf(mma.Arch.sm_120a, mma.Arch.sm_121a)))
    patch.set(mma.MmaSM120BlockScaledOp, "admissible_archs", ["sm_120a", "sm_121a"])
