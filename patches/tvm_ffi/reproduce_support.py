"""What the tvm_ffi reproducers share. They need gcc, binutils and ninja, and no GPU."""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

PRINT_IMAGE = """
#include <stdio.h>
extern const char __tvm_ffi__cubin_k[], __tvm_ffi__cubin_k_end[];
int main(void) {
  fwrite(__tvm_ffi__cubin_k, 1, __tvm_ffi__cubin_k_end - __tvm_ffi__cubin_k, stdout);
}
"""

READ_IMAGE = """
#include <cstring>
extern "C" const char __tvm_ffi__cubin_k[], __tvm_ffi__cubin_k_end[];
extern "C" __attribute__((visibility("default"))) int read_image(char* out) {
  int size = __tvm_ffi__cubin_k_end - __tvm_ffi__cubin_k;
  std::memcpy(out, __tvm_ffi__cubin_k, size);
  return size;
}
"""


def tool(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def compile_c(source, output, *flags):
    Path(f"{output}.c").write_text(source)
    tool("gcc", "-c", "-fPIC", *flags, f"{output}.c", "-o", output)


def try_embed(image, source, output, name="k"):
    """Run tvm-ffi's tool as its builds do: in a child process."""
    Path("image.cubin").write_bytes(image)
    command = [sys.executable, "-m", "tvm_ffi.utils.embed_cubin", "--cubin", "image.cubin"]
    command += ["--output-obj", output, "--input-obj", source, "--name", name]
    return subprocess.run(command, capture_output=True, text=True)


def embed(image, source, output):
    result = try_embed(image, source, output)
    if result.returncode != 0:
        raise RuntimeError(f"an ordinary embed failed: {result.stderr}")


def image_in(library):
    """What a library built from READ_IMAGE holds. Loads a copy, as dlopen remembers paths."""
    copy = shutil.copy(library, tempfile.mkdtemp(dir=os.getcwd()))
    buffer = ctypes.create_string_buffer(256)
    size = ctypes.CDLL(copy).read_image(buffer)
    return buffer.raw[:size]


def report(check):
    """Run `check() -> (got, expected)` in an empty folder. Exit 0 right, 1 wrong, 77 unknown."""
    # ninja is often installed in an environment that has not been activated.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    try:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            got, expected = check()
    except Exception:
        traceback.print_exc()
        sys.exit(77)
    print(f"got {got!r}, expected {expected!r}")
    sys.exit(0 if got == expected else 1)
