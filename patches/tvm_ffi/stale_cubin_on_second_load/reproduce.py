"""A second load_inline with the same build_directory and another image runs the first image."""

from pathlib import Path

from reproduce_support import report

SOURCE = """
extern "C" const char __tvm_ffi__cubin_k[];
int first_byte() { return __tvm_ffi__cubin_k[0]; }
"""


def check():
    from tvm_ffi.cpp import load_inline

    def load(image):
        # Forces the rebuild, whose absence is another bug: stale_cubin_in_build_directory.
        Path("build/unified_with_k.o").unlink(missing_ok=True)
        return load_inline(
            "demo",
            cpp_sources=SOURCE,
            functions="first_byte",
            embed_cubin={"k": image},
            extra_cflags=["-O0"],
            build_directory="build",
        )

    modules = [load(b"A"), load(b"B")]
    return [chr(module.first_byte()) for module in modules], ["A", "B"]


report(check)
