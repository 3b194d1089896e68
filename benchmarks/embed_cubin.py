"""Times `embed-cubin` beside tvm-ffi's own tool, as a function and as a command.

    python benchmarks/embed_cubin.py

Needs apache-tvm-ffi, g++ and binutils. The two tools take turns, and each figure is a median. On a
busy machine go by the CPU time, which includes child processes: waiting flatters the shorter run.
"Again" is the function writing over an existing output, where ext4 starts to flush the new file as
it is renamed. Exits 1 if a ratio is under its target.
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

FUNCTION_TARGET, COMMAND_TARGET = 10, 4

C_LIKE = (
    'extern "C" const char __tvm_ffi__cubin_k[]; const char* f() { return __tvm_ffi__cubin_k; }'
)
# What `tvm_ffi.cpp.load_inline` compiles for one exported function.
EXTENSION = """
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/function.h>
extern "C" const char __tvm_ffi__cubin_k[];
int64_t launch(tvm::ffi::TensorView x, int64_t n) { return __tvm_ffi__cubin_k[n] + x.ndim(); }
TVM_FFI_DLL_EXPORT_TYPED_FUNC(launch, launch);
"""
# Label, source, flags, the image's size, and whether the targets apply.
CASES = [
    ("one function", C_LIKE, ["-O2"], 64 << 10, True),
    ("tvm-ffi extension", EXTENSION, ["-O2"], 64 << 10, True),
    ("the same with -g", EXTENSION, ["-O2", "-g"], 64 << 10, False),
    ("large image", C_LIKE, ["-O2"], 16 << 20, False),
]


class Cost(NamedTuple):
    wall: float
    cpu: float


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def medians(rounds: int, *tools: Callable[[], object], overwrite: bool = False) -> list[Cost]:
    costs: list[list[Cost]] = [[] for _ in tools]
    for _ in range(rounds + 1):
        for samples, tool in zip(costs, tools, strict=True):
            if not overwrite:
                Path("out.o").unlink(missing_ok=True)
            wall, cpu = time.perf_counter(), cpu_seconds()
            tool()
            samples.append(Cost(time.perf_counter() - wall, cpu_seconds() - cpu))
    return [Cost(*map(statistics.median, zip(*samples[1:], strict=True))) for samples in costs]


def command(module: list[str], environment: dict[str, str]) -> None:
    flags = ["--cubin", "image", "--input-obj", "in.o", "--output-obj", "out.o", "--name", "k"]
    words = [sys.executable, "-m", *module, *flags]
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL, env=environment)


def main() -> int:
    if os.environ.get("AUTOPATCH_DISABLE") != "1":
        # Otherwise tvm-ffi's tool would be ours.
        environment = {**os.environ, "AUTOPATCH_DISABLE": "1"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        return subprocess.run([sys.executable, __file__], env=environment).returncode

    from tvm_ffi import libinfo
    from tvm_ffi.utils.embed_cubin import embed_cubin as theirs

    from autopatch.embed import embed_cubin as ours

    unpatched = dict(os.environ)
    patched = {name: value for name, value in unpatched.items() if name != "AUTOPATCH_DISABLE"}
    includes = [f"-I{libinfo.find_include_path()}", f"-I{libinfo.find_dlpack_include_path()}"]
    paths = Path("image"), Path("in.o"), Path("out.o")
    on_target = True
    columns = f"{'tvm-ffi':>9}{'ours':>8}{'ratio':>7}"
    print(f"{'':48}{'wall clock, ms':>24}{'CPU time, ms':>24}")
    print(f"{'object':>27}{'image':>10}{'':11}{columns}{columns}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for label, source, flags, image_size, has_target in CASES:
            Path("in.cpp").write_text(source)
            compiler = ["g++", "-std=c++17", "-fPIC", *flags, *includes]
            subprocess.run([*compiler, "-c", "in.cpp", "-o", "in.o"], check=True)
            Path("image").write_bytes(random.Random(0).randbytes(image_size))
            functions = partial(theirs, *paths, "k"), partial(ours, *paths, "k")
            commands = medians(
                7,
                partial(command, ["tvm_ffi.utils.embed_cubin"], unpatched),
                partial(command, ["autopatch", "embed-cubin"], patched),
            )
            sizes = f"{Path('in.o').stat().st_size >> 10:>5} KiB{image_size >> 10:>6} KiB"
            for kind, (slow, fast), target in (
                ("function", medians(21, *functions), FUNCTION_TARGET),
                ("again", medians(21, *functions, overwrite=True), FUNCTION_TARGET),
                ("command", commands, COMMAND_TARGET),
            ):
                row = f"{label:18}{sizes}  {kind:9}"
                for old, new in zip(slow, fast, strict=True):
                    on_target &= old / new >= target or not has_target
                    row += f"{old * 1000:>9.1f}{new * 1000:>8.2f}{old / new:>6.1f}x"
                print(row)
    return 0 if on_target else 1


if __name__ == "__main__":
    sys.exit(main())
