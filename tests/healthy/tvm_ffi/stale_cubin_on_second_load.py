import tempfile

from built_images import OPTIONS
from tvm_ffi.cpp import load_inline

# The count goes on only if both loads give the same library.
SOURCE = "int count() { static int calls = 0; return ++calls; }"


def results():
    with tempfile.TemporaryDirectory() as folder:
        options = {"functions": "count", "build_directory": folder, **OPTIONS}
        modules = [load_inline("counter", cpp_sources=SOURCE, **options) for _ in range(2)]
        yield "one library, loaded twice", [module.count() for module in modules]
