"""Everything in an object that names a symbol by its index."""

from __future__ import annotations

from array import array
from operator import itemgetter

from ..elf import SHT_NULL, ElfError, Section
from ._object import (
    SHT_GROUP,
    SHT_REL,
    SHT_RELA,
    SHT_SYMTAB_SHNDX,
    RelocatableObject,
    pack_words,
    unpack_words,
)

_SHT_LLVM_ADDRSIG = 0x6FFF4C03
_SHT_LLVM_CALL_GRAPH_PROFILE = 0x6FFF4C09
_RELOCATION_SIZES = {SHT_RELA: 24, SHT_REL: 16}
# The symbol table renumbers its own extension, and a call graph names symbols by relocations.
_NOTHING_TO_RENUMBER = (SHT_NULL, SHT_SYMTAB_SHNDX, _SHT_LLVM_CALL_GRAPH_PROFILE)


def renumber_symbols(owner: RelocatableObject, table_index: int, renumbered: list[int]) -> None:
    """Make every reference to symbol `i` of the table refer to `renumbered[i]`."""
    for index, section in enumerate(owner.sections):
        kind = section.type
        try:
            if section.link != table_index:
                if kind in _RELOCATION_SIZES or kind == SHT_GROUP:
                    raise ElfError(f"damaged: section {index} does not link to the symbol table")
            elif kind in _RELOCATION_SIZES:
                _renumber_relocations(owner, index, section, renumbered)
            elif kind == SHT_GROUP:
                _check_group(owner, index, section)
                section.info = renumbered[section.info]
            elif kind == _SHT_LLVM_ADDRSIG:
                symbols = _decode_uleb128(owner.contents(section), index)
                owner.set_contents(section, _encode_uleb128([renumbered[i] for i in symbols]))
            elif kind not in _NOTHING_TO_RENUMBER:
                name = section.name[:80].decode("latin-1")
                raise ElfError(
                    f"section {index} ({name!a}, type {kind:#x}) refers to symbols in a format"
                    " that is not supported"
                )
        except IndexError:
            raise ElfError(f"damaged: section {index} names a symbol that does not exist") from None


def _renumber_relocations(
    owner: RelocatableObject, index: int, section: Section, renumbered: list[int]
) -> None:
    entry_size = _RELOCATION_SIZES[section.type]
    if section.entry_size != entry_size or section.size % entry_size:
        raise ElfError(f"damaged: section {index} is not made of {entry_size}-byte relocations")
    if section.info >= owner.input_section_count:
        raise ElfError(f"damaged: section {index} relocates a section that does not exist")
    words = unpack_words(owner.contents(section))
    symbols = slice(3, None, entry_size // 4)  # the high half of each r_info
    # itemgetter is twice as fast as a loop, but gives a tuple only for two items or more.
    words[symbols] = array("I", itemgetter(0, 0, *words[symbols])(renumbered))[2:]
    owner.set_contents(section, pack_words(words))


def _check_group(owner: RelocatableObject, index: int, section: Section) -> None:
    """A member past the last section would come to mean one of those that we add."""
    if section.size % 4 == 0:
        members = unpack_words(owner.contents(section))[1:]
        if not members or max(members) < owner.input_section_count:
            return
    raise ElfError(f"damaged: the group in section {index} has a member that does not exist")


def _decode_uleb128(data: bytes, index: int) -> list[int]:
    numbers = []
    number = shift = 0
    for byte in data:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            numbers.append(number)
            number = shift = 0
        elif shift > 64:
            break
    if shift:
        raise ElfError(f"damaged: a symbol index in section {index} has no end")
    return numbers


def _encode_uleb128(numbers: list[int]) -> bytes:
    encoded = bytearray()
    for number in numbers:
        while number >= 0x80:
            encoded.append(number & 0x7F | 0x80)
            number >>= 7
        encoded.append(number)
    return bytes(encoded)
