"""cute.struct and cute.union fail under `from __future__ import annotations`.

Wrong: they read member types from __annotations__, find strings, and raise
TypeError.
Right: the strings are evaluated where the class was defined, local names
included, and the layout is the same as without the future import.
"""

from __future__ import annotations

from reproduce_host import cute, cutlass, decide


def size_with(decorator, count):
    @decorator
    class Storage:
        flag: cutlass.Int32
        data: cute.struct.MemRange[cutlass.Float32, count]

    return Storage.__sizeof__()


SIZES = {name: size for name, size in (("struct", 36), ("union", 32)) if hasattr(cute, name)}
decide(lambda: {name: size_with(getattr(cute, name), 8) for name in SIZES}, SIZES, ["only support"])
