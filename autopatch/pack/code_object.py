"""The AMD targets, and the test that a code object was built for one."""

from __future__ import annotations

from ..elf import ElfError, read_header
from .errors import PackError

# The low byte of `e_flags` for each target.
TARGETS = {
    "gfx1100": 0x41,
    "gfx1101": 0x46,
    "gfx1102": 0x47,
    "gfx1103": 0x44,
    "gfx1200": 0x48,
    "gfx1201": 0x4E,
}
_EM_AMDGPU = 224


def check_code_object(code: bytes, target: str) -> None:
    try:
        header = read_header(code)
    except ElfError as error:
        raise PackError(f"its cached code object is unusable: {error}") from error
    if header.machine != _EM_AMDGPU:
        raise PackError(f"its cached code object is not AMDGPU (ELF machine {header.machine})")
    number = header.flags & 0xFF
    if number != TARGETS[target]:
        names = {known: name for name, known in TARGETS.items()}
        found = names.get(number, f"target {number:#x}")
        raise PackError(f"its cached code object is for {found}, not {target}")
