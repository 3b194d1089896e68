"""An object compiled with -flto is accepted, and the result cannot be linked."""

import subprocess

from reproduce_support import PRINT_IMAGE, compile_c, embed, report, tool, try_embed


def check():
    expected = "exit 2, or an object that links"
    compile_c(PRINT_IMAGE, "plain.o")
    embed(b"image", "plain.o", "control.o")
    compile_c(PRINT_IMAGE, "in.o", "-O2", "-flto")
    status = try_embed(b"image", "in.o", "out.o").returncode
    if status != 0:
        return expected if status == 2 else f"exit {status}", expected
    link = subprocess.run(["gcc", "-flto", "out.o", "-o", "show"], capture_output=True, text=True)
    if link.returncode != 0 and "__tvm_ffi__cubin_k" in link.stderr:
        return f"exit 0, then {link.stderr}", expected
    link.check_returncode()
    return expected if tool("./show") == b"image" else "a program with another image", expected


report(check)
