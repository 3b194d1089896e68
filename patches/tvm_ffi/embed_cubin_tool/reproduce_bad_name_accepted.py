"""A name that cannot end a C identifier is reported as a success, and defines neither symbol."""

from reproduce_support import PRINT_IMAGE, compile_c, embed, report, try_embed


def check():
    compile_c(PRINT_IMAGE, "in.o")
    embed(b"image", "in.o", "control.o")
    return f"exit {try_embed(b'image', 'in.o', 'out.o', 'my-kernels').returncode}", "exit 2"


report(check)
