"""An empty image is embedded, which leaves the symbol pointing at unrelated data."""

from reproduce_support import PRINT_IMAGE, compile_c, embed, report, try_embed


def check():
    compile_c(PRINT_IMAGE, "in.o")
    embed(b"image", "in.o", "control.o")
    return f"exit {try_embed(b'', 'in.o', 'out.o').returncode}", "exit 2"


report(check)
