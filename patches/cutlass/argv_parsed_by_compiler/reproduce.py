"""Compile a function in a program whose own arguments resemble the DSL's.

Wrong: the DSL prints its usage text and exits the process.
Right: the function compiles, and the arguments are left alone.
"""

import contextlib
import io
import sys

from reproduce_host import cute, cutlass

from autopatch.reproducer import run


@cute.jit
def nothing(value: cutlass.Int32):
    pass


def check():
    for arguments in (["-d", "0"], ["-h", "localhost"], ["--help"]):
        sys.argv[1:] = arguments
        output = io.StringIO()
        try:
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
                cute.compile(nothing, cutlass.Int32(0))
        except SystemExit as stop:
            if "usage:" not in output.getvalue():
                raise RuntimeError("an unrelated exit") from stop
            return f"got usage text and exit({stop.code}) for {arguments}, expected a compilation"
        if sys.argv[1:] != arguments:
            return f"got sys.argv {sys.argv[1:]}, expected {arguments}"
    return None


if __name__ == "__main__":
    run(check)
