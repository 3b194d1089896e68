"""Define a kernel inside a function, with the garbage collector off.

Wrong: a local variable of that function outlives it.
Right: the variable is freed when the function returns.
"""

import gc
import weakref

import reproduce_harness as harness

from autopatch.reproducer import run

_, cute = harness.import_cutlass()


class Payload:
    pass


def define(decorator):
    payload = Payload()

    @decorator
    def function():
        pass

    if hasattr(function, "_decorator_frame"):
        raise RuntimeError("this release keeps the caller's frame on purpose, to look up names")
    return weakref.ref(payload)


def check():
    gc.disable()
    for name in ("kernel", "jit"):
        if define(getattr(cute, name))() is not None:
            return f"got a local still alive after cute.{name}, expected it to be freed"
    return None


if __name__ == "__main__":
    run(check)
