"""Where the image goes in an object, and what becomes of the two symbols that mark it."""

from __future__ import annotations

from ..elf import ElfError
from ._errors import EmbedError
from ._object import SHT_PROGBITS, SHT_REL, SHT_RELA, RelocatableObject
from ._references import renumber_symbols
from ._symbols import Symbol, SymbolTable

_SYMBOL_PREFIX = b"__tvm_ffi__cubin_"
# Linkers fold `.rodata.*` into `.rodata`.
_SECTION_PREFIX = b".rodata."
_SHF_ALLOC = 2


def symbol_names(name: str) -> tuple[bytes, bytes]:
    """The symbols at the image's first byte and one past its last."""
    if not (name and name.isascii() and f"_{name}".isidentifier()):
        raise EmbedError(f"name {name!r}: use one or more ASCII letters, digits and underscores")
    start = _SYMBOL_PREFIX + name.encode()
    return start, start + b"_end"


def add_image(data: bytes, image: bytes, name: str) -> list[bytes | memoryview]:
    """The object `data` with the image in it, in pieces. Raises `ElfError` if it is unusable."""
    start_name, end_name = symbol_names(name)
    section_name = _SECTION_PREFIX + start_name
    owner = RelocatableObject(data)
    symbols = SymbolTable(owner)
    starts, ends = symbols.find(start_name), symbols.find(end_name)

    section = None
    if any(symbols[index].defined for index in starts + ends):
        _check_replaceable(owner, symbols, starts, ends, start_name)
        start, end = starts[0], ends[0]
        section = _own_section(owner, symbols, symbols[start], symbols[end], section_name)
        # No symbol moves, but a damaged reference is refused all the same.
        renumbered = list(range(len(symbols)))
    else:
        (start, end), renumbered = symbols.insert_locals([starts, ends])
    renumber_symbols(owner, symbols.index, renumbered)

    if section is None:
        section = owner.add_section(section_name, SHT_PROGBITS, flags=_SHF_ALLOC, alignment=16)
    # The driver is given the start alone, and reads PTX as a C string.
    owner.set_contents(owner.sections[section], image + b"\0")
    symbols.define_local(start, start_name, section, value=0, size=len(image))
    symbols.define_local(end, end_name, section, value=len(image), size=0)
    symbols.store()
    return owner.lay_out()


def _check_replaceable(
    owner: RelocatableObject, symbols: SymbolTable, starts: list[int], ends: list[int], name: bytes
) -> None:
    found = [symbols[index] for index in starts + ends]
    homes = (owner.sections[symbol.section or 0].name for symbol in found)
    if len(starts) > 1 or len(ends) > 1:
        problem = "one of them occurs several times"
    elif len(found) < 2 or not all(symbol.defined for symbol in found):
        problem = "only one of the two is defined"
    elif not all(symbol.local for symbol in found):
        problem = "the definition is global"
    elif any(
        home.startswith(_SECTION_PREFIX + _SYMBOL_PREFIX) and home != _SECTION_PREFIX + name
        for home in homes
    ):
        # The start of the name `k_end` is also the end of the name `k`.
        problem = "they mark images of other names"
    else:
        return
    text = name.decode()
    raise ElfError(f"it already defines {text} or {text}_end, which cannot be replaced: {problem}")


def _own_section(
    owner: RelocatableObject, symbols: SymbolTable, start: Symbol, end: Symbol, name: bytes
) -> int | None:
    """The section of an earlier run, if it holds the old image and nothing else."""
    index: int | None = start.section
    if index is None or index != end.section:
        return None
    section = owner.sections[index]
    ours = (
        (section.name, section.type, section.flags) == (name, SHT_PROGBITS, _SHF_ALLOC)
        and (start.value, end.value) == (0, section.size - 1)
        and symbols.count_in(index) == 2
        and not any(
            other.info == index and other.type in (SHT_RELA, SHT_REL) for other in owner.sections
        )
    )
    return index if ours else None
