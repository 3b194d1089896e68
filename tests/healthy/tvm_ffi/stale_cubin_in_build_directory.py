import ctypes
import inspect
import tempfile

from built_images import IMAGE, OPTIONS
from reproduce_support import READ_IMAGE
from tvm_ffi.cpp import build_inline


def results():
    if "embed_cubin" in inspect.signature(build_inline).parameters:
        with tempfile.TemporaryDirectory() as folder:
            options = {"embed_cubin": {"k": IMAGE}, "build_directory": folder, **OPTIONS}
            for _ in range(2):
                library = build_inline("demo", cpp_sources=READ_IMAGE, **options)
            buffer = ctypes.create_string_buffer(256)
            size = ctypes.CDLL(library).read_image(buffer)
            yield "one image, built twice", buffer.raw[:size]
