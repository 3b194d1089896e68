"""Make pointers to types narrower than a byte, without naming an alignment.

Wrong: ZeroDivisionError.
Right: the pointers are made.
"""

import reproduce_harness as harness

from autopatch.reproducer import run

cutlass, cute = harness.import_cutlass()


def check():
    for name in ("Float4E2M1FN", "Float6E2M3FN", "Boolean"):
        try:
            cute.runtime.make_ptr(getattr(cutlass, name), 0x1001)
        except ZeroDivisionError:
            return f"got ZeroDivisionError, expected a pointer to {name}"
    return None


if __name__ == "__main__":
    run(check)
