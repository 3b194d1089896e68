"""Building again in the same build_directory keeps the first image."""

from reproduce_support import READ_IMAGE, image_in, report


def check():
    from tvm_ffi.cpp import build_inline

    def built_with(image):
        options = {"extra_cflags": ["-O0"], "build_directory": "build"}
        library = build_inline("demo", cpp_sources=READ_IMAGE, embed_cubin={"k": image}, **options)
        return image_in(library)

    if (first := built_with(b"first image")) != b"first image":
        raise RuntimeError(f"the first build holds {first!r}")
    return built_with(b"other image"), b"other image"


report(check)
