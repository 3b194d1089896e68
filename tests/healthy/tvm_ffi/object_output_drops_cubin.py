import inspect
import tempfile

from built_images import OPTIONS
from reproduce_support import tool
from tvm_ffi.cpp import build


def results():
    if "output" in inspect.signature(build).parameters:
        with tempfile.TemporaryDirectory() as folder:
            with open(source := f"{folder}/twice.cc", "w") as file:
                file.write("int twice(int x) { return 2 * x; }")
            built = build(
                "demo", sources=source, build_directory=folder, output="demo.o", **OPTIONS
            )
            tool("objcopy", "-O", "binary", "-j", ".text", built, f"{folder}/text")
            yield "the code of an object without an image", tool("cat", f"{folder}/text")
