"""Embedding into an object that has the name already keeps the old image, or fails.

These are the two steps that CMake's tvm_ffi_embed_bin_into takes when it links without compiling.
"""

import shutil

from reproduce_support import PRINT_IMAGE, compile_c, embed, report, tool, try_embed


def check():
    compile_c(PRINT_IMAGE, "intermediate.o")
    embed(b"first image", "intermediate.o", "target.o")
    got, expected = [], [b"other image", b"an image of another size"]
    for image in expected:
        shutil.copy("target.o", "intermediate.o")
        result = try_embed(image, "intermediate.o", "target.o")
        if result.returncode != 0:
            got.append(f"exit {result.returncode}: {result.stderr.strip()[-100:]}")
            break
        tool("gcc", "target.o", "-o", "show")
        got.append(tool("./show"))
    return got, expected


report(check)
