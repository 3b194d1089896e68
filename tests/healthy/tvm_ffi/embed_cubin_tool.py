import contextlib
import importlib.util
import os
import tempfile

from built_images import IMAGE
from reproduce_support import PRINT_IMAGE, compile_c, embed, tool


def results():
    if importlib.util.find_spec("tvm_ffi.utils.embed_cubin") is None:
        return
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        stack.callback(os.chdir, os.getcwd())
        os.chdir(folder)
        compile_c(PRINT_IMAGE, "in.o")
        embed(IMAGE, "in.o", "out.o")
        tool("gcc", "out.o", "-o", "show")
        shown = tool("./show")
    yield "the bytes between the two symbols", shown
