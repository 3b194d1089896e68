"""Compile a kernel again after one file of its cache entry was cut short or lost.

Wrong: an exception, or a damaged binary.
Right: the same binary as the first time.
"""

from pathlib import Path

import reproduce_kernels
import triton
import triton.language as tl

from autopatch.reproducer import run


@triton.jit
def answer(out):
    tl.store(out, 42)


DAMAGE = [
    ("__grp__answer.json", lambda path: path.write_bytes(b"")),
    ("answer.cubin", Path.unlink),
    ("answer.json", lambda path: path.write_bytes(b"")),
    ("answer.cubin", lambda path: path.write_bytes(path.read_bytes()[:1000])),
]


def find_fault():
    expected = reproduce_kernels.compile_for_a_gpu(answer).asm["cubin"]
    for name, damage in DAMAGE:
        (path,) = Path(reproduce_kernels.CACHE).glob(f"*/{name}")
        damage(path)
        try:
            got = reproduce_kernels.compile_for_a_gpu(answer).asm["cubin"]
        except (ValueError, KeyError) as error:
            return f"got {error!r} after damage to {name}, expected a kernel"
        if got != expected:
            return f"got a binary of {len(got)} bytes, expected {len(expected)}"


if __name__ == "__main__":
    run(find_fault)
