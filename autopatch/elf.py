"""A bounds-checked reader of ELF headers and section tables.

Whatever the bytes, the only exception is `ElfError`. Every declared count and size is compared with
the length of the file before it is used, so memory stays in proportion to that length.
"""

from __future__ import annotations

import struct
from collections import namedtuple

MAGIC = b"\x7fELF"
HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")

SHT_NULL = 0
SHT_STRTAB = 3
SHT_NOBITS = 8
SHN_XINDEX = 0xFFFF


class ElfError(ValueError):
    """The bytes are not usable ELF. The message names the cause, and not the file."""


# The fields of Elf64_Ehdr, without their `e_`. Not a NamedTuple, as importing typing costs more
# than most runs of this module.
Header = namedtuple(
    "Header",
    [
        "ident",
        "type",
        "machine",
        "version",
        "entry",
        "phoff",
        "shoff",
        "flags",
        "ehsize",
        "phentsize",
        "phnum",
        "shentsize",
        "shnum",
        "shstrndx",
    ],
)


class Section:
    """The fields of an Elf64_Shdr, without their `sh_`, and where that header lies in the file."""

    name_offset: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int

    def __init__(self, fields: tuple[int, ...], header_offset: int = 0) -> None:
        (
            self.name_offset,
            self.type,
            self.flags,
            self.address,
            self.offset,
            self.size,
            self.link,
            self.info,
            self.alignment,
            self.entry_size,
        ) = fields
        self.header_offset = header_offset
        self.name_table = b""

    @property
    def name(self) -> bytes:
        # On demand: names may overlap, so all of them together can be far longer than the file.
        end = self.name_table.find(b"\0", self.name_offset)
        return self.name_table[self.name_offset : end]

    @property
    def file_size(self) -> int:
        """How many bytes of the file the section takes: none for `.bss`, whatever its size."""
        return 0 if self.type in (SHT_NULL, SHT_NOBITS) else self.size

    def pack(self) -> bytes:
        """The header as it now stands, to be written at `header_offset`."""
        return SECTION_HEADER.pack(
            self.name_offset,
            self.type,
            self.flags,
            self.address,
            self.offset,
            self.size,
            self.link,
            self.info,
            self.alignment,
            self.entry_size,
        )


def read_header(data: bytes) -> Header:
    """The file header, read as 64-bit little-endian. Only the magic and the length are checked."""
    if data[:4] != MAGIC:
        raise ElfError("not an ELF file")
    if len(data) < HEADER.size:
        raise ElfError(f"truncated: {len(data)} bytes, less than an ELF header")
    return Header._make(HEADER.unpack_from(data))


def read_sections(data: bytes) -> list[Section]:
    """Every section of a 64-bit little-endian file, by index. Contents and names are in bounds."""
    header = read_header(data)
    if header.ident[4] != 2:
        raise ElfError("not 64-bit ELF")
    if header.ident[5] != 1:
        raise ElfError("not little-endian ELF")
    if header.shoff == 0:
        return []
    sections = _read_section_table(data, header)
    for index, section in enumerate(sections):
        if section.file_size and section.offset + section.size > len(data):
            raise ElfError(f"truncated or damaged: section {index} passes the end of the file")
    names = read_strings(data, sections, name_table_index(header, sections))
    for index, section in enumerate(sections):
        if section.name_offset >= len(names):
            raise ElfError(f"damaged: the name of section {index} is outside its string table")
        section.name_table = names
    return sections


def name_table_index(header: Header, sections: list[Section]) -> int:
    """The index of the section that holds the sections' names."""
    index: int = header.shstrndx
    return sections[0].link if index == SHN_XINDEX else index


def read_strings(data: bytes, sections: list[Section], index: int) -> bytes:
    """The string table at `index`. It ends in a NUL, so any offset inside it starts a string."""
    if index >= len(sections) or sections[index].type != SHT_STRTAB:
        raise ElfError(f"damaged: section {index} should be a string table")
    section = sections[index]
    table = bytes(data[section.offset : section.offset + section.size]) or b"\0"
    if table[-1] != 0:
        raise ElfError(f"damaged: the string table in section {index} is not terminated")
    return table


def _read_section_table(data: bytes, header: Header) -> list[Section]:
    step = SECTION_HEADER.size
    if header.shentsize != step:
        raise ElfError(f"damaged: section headers of {header.shentsize} bytes, not {step}")
    room = (len(data) - header.shoff) // step
    count = header.shnum
    if count == 0 and room > 0:
        # From 0xff00 sections on, the count is kept as the size of section 0.
        count = Section(SECTION_HEADER.unpack_from(data, header.shoff)).size
    if room < max(count, 1):
        raise ElfError("truncated or damaged: the section table passes the end of the file")
    if count == 0:
        raise ElfError("damaged: the section table is empty")
    return [
        Section(SECTION_HEADER.unpack_from(data, offset), offset)
        for offset in range(header.shoff, header.shoff + count * step, step)
    ]
