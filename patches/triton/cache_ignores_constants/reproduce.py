"""Define one kernel twice, as two runs of a program would, with another constant in its settings.

Wrong: the second is served from the cache with the first one's constant.
Right: each stores its own.
"""

import types

import reproduce_kernels
import triton
import triton.language as tl

from autopatch.reproducer import run

settings = types.ModuleType("settings")


def stored_with(value):
    settings.SCALE = tl.constexpr(value)

    @triton.jit
    def scale(out):
        tl.store(out, settings.SCALE)

    return reproduce_kernels.constant_stored_by(scale)


def find_fault():
    got = [stored_with(3), stored_with(5)]
    if got != [3, 5]:
        return f"got {got}, expected [3, 5]"


if __name__ == "__main__":
    run(find_fault)
