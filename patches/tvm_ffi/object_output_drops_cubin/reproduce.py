"""build_inline(output="x.o") ignores embed_cubin."""

from reproduce_support import READ_IMAGE, image_in, report, tool


def check():
    from tvm_ffi.cpp import build_inline
    from tvm_ffi.libinfo import find_libtvm_ffi

    image = b"the image"
    built = build_inline(
        "demo",
        cpp_sources=READ_IMAGE,
        embed_cubin={"k": image},
        extra_cflags=["-O0"],
        build_directory="build",
        output="demo.o",
    )
    if b"__tvm_ffi__cubin_k" in tool("nm", "--undefined-only", built):
        return "an object in which __tvm_ffi__cubin_k is undefined", image
    tool("g++", "-shared", built, find_libtvm_ffi(), "-o", "demo.so")
    return image_in("demo.so"), image


report(check)
