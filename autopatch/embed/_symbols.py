"""An object's symbol table. Entries stay packed, as a C++ object can have a million."""

from __future__ import annotations

import struct
from array import array
from collections import namedtuple

from ..elf import SHN_XINDEX, SHT_STRTAB, ElfError, Section
from ._object import (
    SHN_LORESERVE,
    SHT_SYMTAB,
    SHT_SYMTAB_SHNDX,
    RelocatableObject,
    pack_words,
    unpack_words,
)

_ENTRY = struct.Struct("<IBBHQQ")
_STT_OBJECT = 1
_STT_SECTION = 3
# st_info holds the binding in its high half, and that of a local symbol is 0.
_LOWEST_NONLOCAL_INFO = 0x10

# `section` is None where the symbol is undefined, absolute or common.
Symbol = namedtuple("Symbol", ["defined", "local", "section", "value"])


class SymbolTable:
    """Created if the object has none. Changes reach the object through `store`."""

    def __init__(self, owner: RelocatableObject) -> None:
        self._owner = owner
        self.index = _only_section(owner, SHT_SYMTAB) or _add_symbol_table(owner)
        self._section = owner.sections[self.index]
        self._entries = bytearray(owner.contents(self._section))
        if self._section.entry_size != _ENTRY.size or len(self._entries) % _ENTRY.size:
            raise ElfError("damaged: the symbol table is not made of 24-byte entries")
        self._first_nonlocal = self._section.info
        self._names = owner.strings(self._section.link)
        self._extension: Section | None = None
        self._wide_sections = array("I", [0]) * len(self)
        if extension := _only_section(owner, SHT_SYMTAB_SHNDX):
            self._extension = owner.sections[extension]
            if self._extension.link != self.index or self._extension.size != 4 * len(self):
                raise ElfError("damaged: the extended section indexes do not match the symbols")
            self._wide_sections = unpack_words(owner.contents(self._extension))
        self._check()

    def __len__(self) -> int:
        return len(self._entries) // _ENTRY.size

    def __getitem__(self, index: int) -> Symbol:
        _, _, _, narrow, value, _ = _ENTRY.unpack_from(self._entries, index * _ENTRY.size)
        section = narrow if 0 < narrow < SHN_LORESERVE else None
        if narrow == SHN_XINDEX:
            section = self._wide_sections[index]
        return Symbol(narrow != 0, index < self._first_nonlocal, section, value)

    def find(self, name: bytes) -> list[int]:
        # A name may be stored several times, or as the tail of a longer one.
        offsets = set()
        offset = -1
        while (offset := self._names.find(name + b"\0", offset + 1)) >= 0:
            offsets.add(offset)
        name_offsets = self._word_of_each(0)
        return [index for index, offset in enumerate(name_offsets) if offset in offsets and index]

    def count_in(self, section: int) -> int:
        """How many symbols lie in a section, apart from the one that stands for the section."""
        stored = min(section, SHN_LORESERVE)
        return sum(
            self[index].section == section
            for index, word in enumerate(self._word_of_each(1))
            if min(word >> 16, SHN_LORESERVE) == stored and word & 0xF != _STT_SECTION
        )

    def insert_locals(self, replaced: list[list[int]]) -> tuple[range, list[int]]:
        """Add a blank local symbol in place of each list of symbols; a list may be empty.

        Returns the indexes of the new symbols, and the new index of every old one.
        """
        old_count = len(self)
        removed = sorted(index for indexes in replaced for index in indexes)
        kept: list[range] = [
            range(after + 1, before)
            for after, before in zip([-1, *removed], [*removed, old_count], strict=True)
        ]
        entries, wide_sections = bytearray(), array("I")
        first = self._first_nonlocal - sum(index < self._first_nonlocal for index in removed)
        added = range(first, first + len(replaced))
        new_indexes = [*range(first), *range(added.stop, added.stop + old_count - first)]
        renumbered = [0] * old_count
        for run in kept:
            done = len(wide_sections)
            renumbered[run.start : run.stop] = new_indexes[done : done + len(run)]
            entries += self._entries[run.start * _ENTRY.size : run.stop * _ENTRY.size]
            wide_sections += self._wide_sections[run.start : run.stop]
        entries[first * _ENTRY.size : first * _ENTRY.size] = bytes(_ENTRY.size * len(added))
        wide_sections[first:first] = array("I", [0]) * len(added)
        for new_index, indexes in zip(added, replaced, strict=True):
            for index in indexes:
                renumbered[index] = new_index
        self._entries, self._wide_sections = entries, wide_sections
        self._first_nonlocal = added.stop
        return added, renumbered

    def define_local(self, index: int, name: bytes, section: int, value: int, size: int) -> None:
        name_offset = self._owner.add_string(self._section.link, name)
        narrow, wide = (section, 0) if section < SHN_LORESERVE else (SHN_XINDEX, section)
        entry = (name_offset, _STT_OBJECT, 0, narrow, value, size)
        _ENTRY.pack_into(self._entries, index * _ENTRY.size, *entry)
        self._wide_sections[index] = wide
        if wide and self._extension is None:
            extension = self._owner.add_section(
                b".symtab_shndx", SHT_SYMTAB_SHNDX, link=self.index, alignment=4, entry_size=4
            )
            self._extension = self._owner.sections[extension]

    def store(self) -> None:
        self._section.info = self._first_nonlocal
        self._owner.set_contents(self._section, bytes(self._entries))
        if self._extension is not None:
            self._owner.set_contents(self._extension, pack_words(self._wide_sections))

    def _word_of_each(self, word: int) -> array[int]:
        """Word 0 of an entry is st_name. Word 1 is st_info, st_other and, above them, st_shndx."""
        return unpack_words(bytes(self._entries))[word :: _ENTRY.size // 4]

    def _check(self) -> None:
        infos = self._entries[4 :: _ENTRY.size]
        if (
            not 0 < self._first_nonlocal <= len(self)
            or max(infos[: self._first_nonlocal]) >= _LOWEST_NONLOCAL_INFO
            or min(infos[self._first_nonlocal :], default=0xFF) < _LOWEST_NONLOCAL_INFO
        ):
            raise ElfError("damaged: the symbol table miscounts its local symbols")
        if max(self._word_of_each(0)) >= len(self._names):
            raise ElfError("damaged: a symbol's name is outside its string table")
        sections = {word >> 16 for word in self._word_of_each(1)}
        if SHN_XINDEX in sections and self._extension is None:
            raise ElfError("damaged: the extended section indexes are missing")
        highest = max((section for section in sections if section < SHN_LORESERVE), default=0)
        if max(highest, max(self._wide_sections)) >= len(self._owner.sections):
            raise ElfError("damaged: a symbol lies in a section that does not exist")


def _only_section(owner: RelocatableObject, kind: int) -> int:
    """The index of the one section of that type, or 0."""
    found = [index for index, section in enumerate(owner.sections) if section.type == kind]
    if len(found) > 1:
        raise ElfError("damaged: it has several symbol tables")
    return found[0] if found else 0


def _add_symbol_table(owner: RelocatableObject) -> int:
    names = owner.add_section(b".strtab", SHT_STRTAB, b"\0")
    index = owner.add_section(
        b".symtab", SHT_SYMTAB, bytes(_ENTRY.size), link=names, alignment=8, entry_size=_ENTRY.size
    )
    owner.sections[index].info = 1
    return index
