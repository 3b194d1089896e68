"""`LibEntry.run`, which fills the places of constexpr arguments only for the tritons it lists."""

from __future__ import annotations

import re
from types import FunctionType, ModuleType

from . import source


def last_listed_minor(libentry: ModuleType) -> int | None:
    run = source.definition(libentry, "run", inside="LibEntry")
    bounds = re.findall(r"major_version == 3 and 3 <= minor_version <= (\d+)", run)
    return min(map(int, bounds), default=None)


def unlisted_triton(libentry: ModuleType) -> tuple[int, int] | None:
    """Triton's major and minor version, if it is newer than the last that is listed."""
    last = last_listed_minor(libentry)
    if last is None:
        return None
    triton = libentry.major_version, libentry.minor_version
    return triton if triton > (3, last) else None


def as_under_listed_triton(libentry: ModuleType, run: FunctionType) -> FunctionType:
    """The same code over a copy of the module's globals, so that nothing else is misled."""
    names = {**vars(libentry), "major_version": 3, "minor_version": last_listed_minor(libentry)}
    twin = FunctionType(run.__code__, names, run.__name__, run.__defaults__, run.__closure__)
    twin.__qualname__ = run.__qualname__
    twin.__kwdefaults__ = run.__kwdefaults__
    return twin
