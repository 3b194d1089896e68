"""Compile a kernel that spells a proxy fence with enums, as was once required.

Wrong: the names are gone, or their members are refused.
Right: it compiles.
"""

import reproduce_harness as harness

from autopatch.reproducer import run

_, cute = harness.import_cutlass()

SIGNS = ("no attribute 'ProxyKind'", "no attribute 'SharedSpace'", "Expected a string literal")


@cute.kernel
def kernel():
    cute.arch.fence_proxy(cute.arch.ProxyKind.async_shared, space=cute.arch.SharedSpace.shared_cta)


@cute.jit
def launch():
    kernel().launch(grid=(1, 1, 1), block=(32, 1, 1))


def check():
    try:
        cute.compile(launch)
    except Exception as error:
        for sign in SIGNS:
            if sign in f"{error} {error.__cause__}":
                return f"got an error ({sign}), expected a compiled kernel"
        raise
    return None


if __name__ == "__main__":
    run(check)
