"""A relocatable object as sections that can be changed and added, and then laid out again."""

from __future__ import annotations

import sys
from array import array
from math import gcd
from operator import attrgetter

from .. import elf
from ..elf import ElfError, Section

SHT_PROGBITS = 1
SHT_SYMTAB = 2
SHT_RELA = 4
SHT_REL = 9
SHT_GROUP = 17
SHT_SYMTAB_SHNDX = 18
SHN_LORESERVE = 0xFF00

_ET_REL = 1
_OTHER_FILE_TYPES = {2: "an executable", 3: "a shared library or executable", 4: "a core dump"}
_EM_MIPS = 8
_LTO_SECTIONS = (b".gnu.lto_", b".llvm.lto\0")
_LTO_ADVICE = "the linker would rebuild its code without the image; compile it with -fno-lto"
# The offset of new contents until they are laid out, and so the most that they are aligned to.
_UNPLACED = 16


class RelocatableObject:
    """Sections keep their indexes, so nothing that names a section needs to change."""

    def __init__(self, data: bytes) -> None:
        _refuse_other_formats(data)
        self.sections = elf.read_sections(data)
        self._header = elf.read_header(data)
        _check_header(self._header)
        _check_sections(self.sections)
        self.input_section_count = len(self.sections)
        self._names_index = elf.name_table_index(self._header, self.sections)
        self._data = data
        self._view = memoryview(data)
        self._changed: dict[Section, bytes] = {}
        self._file_order = _in_file_order(self.sections)

    def contents(self, section: Section) -> bytes:
        changed = self._changed.get(section)
        if changed is None:
            return self._data[section.offset : section.offset + section.size]
        return changed

    def set_contents(self, section: Section, contents: bytes) -> None:
        if contents and not section.size:
            section.offset = _UNPLACED
            self._file_order.append(section)
        self._changed[section] = contents
        section.size = len(contents)

    def strings(self, index: int) -> bytes:
        """The string table at `index`, with whatever has been added to it."""
        if index < len(self.sections) and self.sections[index] in self._changed:
            return self._changed[self.sections[index]]
        return elf.read_strings(self._data, self.sections, index)

    def add_string(self, index: int, string: bytes) -> int:
        """The offset of `string` in the string table at `index`, which gains it if need be."""
        table = self.strings(index)
        offset = table.find(string + b"\0")
        if offset >= 0:
            return offset
        self.set_contents(self.sections[index], table + string + b"\0")
        return len(table)

    def add_section(
        self,
        name: bytes,
        kind: int,
        contents: bytes = b"",
        *,
        flags: int = 0,
        link: int = 0,
        alignment: int = 1,
        entry_size: int = 0,
    ) -> int:
        name_offset = self.add_string(self._names_index, name)
        section = Section((name_offset, kind, flags, 0, 0, 0, link, 0, alignment, entry_size))
        self.set_contents(section, contents)
        self.sections.append(section)
        return len(self.sections) - 1

    def lay_out(self) -> list[bytes | memoryview]:
        """The new file, in pieces: unchanged sections are not copied. Call it once, last."""
        chunks: list[bytes | memoryview] = []
        position = elf.HEADER.size
        for section in self._file_order:
            # Only as aligned as it was in the input, or a declared alignment of 2**40 would be
            # written out as padding. The linker goes by the declared one either way.
            padding = -position % gcd(section.alignment or 1, section.offset)
            if padding:
                chunks.append(bytes(padding))
            changed = self._changed.get(section)
            chunks.append(changed or self._view[section.offset : section.offset + section.size])
            section.offset = position + padding
            position = section.offset + section.size
        padding = -position % 8
        count = len(self.sections)
        extended = count >= SHN_LORESERVE
        self.sections[0].size = count if extended else 0
        header = self._header._replace(shoff=position + padding, shnum=0 if extended else count)
        table = b"".join(map(Section.pack, self.sections))
        return [elf.HEADER.pack(*header), *chunks, bytes(padding), table]


def unpack_words(data: bytes) -> array[int]:
    """Little-endian 32-bit words. A slice with a step is one field of every entry of a table."""
    words = array("I", data)
    if sys.byteorder == "big":
        words.byteswap()
    return words


def pack_words(words: array[int]) -> bytes:
    if sys.byteorder == "big":
        words = words[:]
        words.byteswap()
    return words.tobytes()


def _refuse_other_formats(data: bytes) -> None:
    if not data:
        raise ElfError("the file is empty")
    if data.startswith(b"BC\xc0\xde"):
        raise ElfError(f"LLVM bitcode for LTO: {_LTO_ADVICE}")
    if data.startswith((b"!<arch>\n", b"!<thin>\n")):
        raise ElfError("an archive, not a relocatable object")


def _check_header(header: elf.Header) -> None:
    if header.type != _ET_REL:
        kind = _OTHER_FILE_TYPES.get(header.type, f"ELF of type {header.type}")
        raise ElfError(f"{kind}, not a relocatable object")
    if header.machine == _EM_MIPS:
        raise ElfError("MIPS objects are not supported")
    if header.phnum:
        raise ElfError("it has program headers, which a compiler's object does not")


def _check_sections(sections: list[Section]) -> None:
    if not sections or sections[0].type != elf.SHT_NULL:
        raise ElfError("damaged: the section table is missing, or lacks its null entry")
    count = len(sections)
    names = sections[0].name_table
    for index, section in enumerate(sections):
        if section.link >= count:
            raise ElfError(f"damaged: section {index} links to a section that does not exist")
        if section.alignment & (section.alignment - 1):
            raise ElfError(f"damaged: the alignment of section {index} is not a power of two")
        if names.startswith(_LTO_SECTIONS, section.name_offset):
            raise ElfError(f"compiled for LTO: {_LTO_ADVICE}")


def _in_file_order(sections: list[Section]) -> list[Section]:
    """Those that take up bytes. Overlaps are refused: written out, they could dwarf the input."""
    end = elf.HEADER.size
    ordered = []
    for section in sections[1:]:
        if section.file_size:
            ordered.append(section)
        else:
            section.offset = end  # any place inside the file will do
    ordered.sort(key=attrgetter("offset"))
    for section in ordered:
        if section.offset < end:
            raise ElfError(f"damaged: section {sections.index(section)} overlaps other data")
        end = section.offset + section.size
    return ordered
