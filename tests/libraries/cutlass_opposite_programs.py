"""Two right programs with the same expression, `total + Uint64(x)`. Prints the one that works."""

import json

from reproduce_host import cute, cutlass, run, store

Int32, Uint64 = cutlass.Int32, cutlass.Uint64


@cute.jit
def moved_address(out: cute.Pointer, address: Uint64, offset: Int32):
    store(out, address + Uint64(offset))


@cute.jit
def checksum(out: cute.Pointer, total: Uint64, word: Int32):
    store(out, total + Uint64(word))


arguments = Uint64, Uint64(2**40), Int32(-8)  # As a word, that is 0xFFFFFFF8.
are_right = {
    "moved_address": run(moved_address, *arguments) == [2**40 - 8],
    "checksum": run(checksum, *arguments) == [2**40 + 0xFFFFFFF8],
}
print(json.dumps([name for name, is_right in are_right.items() if is_right]))
