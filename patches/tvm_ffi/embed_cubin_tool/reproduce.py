"""Embedded PTX text has no NUL after it, so a reader runs on into whatever was linked next."""

from reproduce_support import compile_c, embed, report, tool

PRINT_STRING = """
#include <stdio.h>
extern const char __tvm_ffi__cubin_k[];
int main(void) { fputs(__tvm_ffi__cubin_k, stdout); }
"""


def check():
    ptx = b".version 8.0\n.target sm_80\n.address_size 64\n".ljust(64, b"\n")
    compile_c(PRINT_STRING, "in.o")
    # Unaligned, so that no padding ends the text by luck.
    compile_c('const char next[] __attribute__((aligned(1))) = "other data";', "next.o")
    embed(ptx, "in.o", "out.o")
    tool("gcc", "out.o", "next.o", "-o", "show")
    return tool("./show"), ptx


report(check)
