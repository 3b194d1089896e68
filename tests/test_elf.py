"""The ELF reader, on a file made field by field so that no toolchain is needed."""

import random
import struct

import pytest

from autopatch.elf import ElfError, read_header, read_sections

NAMES = b"\0.text\0.bss\0.shstrtab\0"
TABLE = 64 + 4 + len(NAMES)
SHNUM, SHSTRNDX = 60, 62


def section(name, kind, flags, offset, size):
    return struct.pack("<IIQQQQIIQQ", name, kind, flags, 0, offset, size, 0, 0, 1, 0)


SAMPLE = b"".join(
    [
        b"\x7fELF\2\1\1".ljust(16, b"\0"),
        struct.pack("<HHIQQQIHHHHHH", 1, 183, 1, 0, 0, TABLE, 0x546, 64, 0, 0, 64, 4, 3),
        b"code",
        NAMES,
        bytes(64),
        section(1, 1, 6, 64, 4),
        section(7, 8, 3, 68, 1 << 40),
        section(12, 3, 0, 68, len(NAMES)),
    ]
)


def changed(*edits):
    data = bytearray(SAMPLE)
    for offset, field, value in edits:
        struct.pack_into(field, data, offset, value)
    return bytes(data)


def test_header_needs_only_its_own_64_bytes():
    header = read_header(SAMPLE[:64])
    assert (header.type, header.machine, header.flags) == (1, 183, 0x546)


def test_sections_have_names_flags_and_sizes():
    assert [(s.name, s.flags, s.size, s.file_size) for s in read_sections(SAMPLE)] == [
        (b"", 0, 0, 0),
        (b".text", 6, 4, 4),
        (b".bss", 3, 1 << 40, 0),
        (b".shstrtab", 0, len(NAMES), len(NAMES)),
    ]


def test_changed_header_can_be_written_back():
    text = read_sections(SAMPLE)[1]
    text.flags = 3
    copy = bytearray(SAMPLE)
    copy[text.header_offset : text.header_offset + 64] = text.pack()
    assert copy == changed((TABLE + 64 + 8, "<Q", 3))


def test_count_and_name_table_may_be_kept_in_section_zero():
    data = changed(
        (SHNUM, "<H", 0), (TABLE + 32, "<Q", 4), (SHSTRNDX, "<H", 0xFFFF), (TABLE + 40, "<I", 3)
    )
    assert [s.name for s in read_sections(data)] == [b"", b".text", b".bss", b".shstrtab"]


def test_file_without_a_section_table_has_no_sections():
    assert read_sections(changed((40, "<Q", 0))) == []


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ([(0, "B", 0)], "not an ELF file"),
        ([(4, "B", 1)], "64-bit"),
        ([(5, "B", 2)], "little-endian"),
        ([(40, "<Q", 2**64 - 1)], "section table passes the end"),
        ([(58, "<H", 40)], "headers of 40 bytes"),
        ([(SHNUM, "<H", 5)], "section table passes the end"),
        ([(SHNUM, "<H", 0)], "section table is empty"),
        ([(SHNUM, "<H", 0), (TABLE + 32, "<Q", 2**60)], "section table passes the end"),
        ([(SHSTRNDX, "<H", 4)], "should be a string table"),
        ([(SHSTRNDX, "<H", 1)], "should be a string table"),
        ([(TABLE - 1, "B", 1)], "not terminated"),
        ([(TABLE + 64, "<I", len(NAMES))], "name of section 1"),
        ([(TABLE + 64 + 32, "<Q", len(SAMPLE) - 63)], "section 1 passes the end"),
    ],
)
def test_damage_is_named(edits, cause):
    with pytest.raises(ElfError, match=cause):
        read_sections(changed(*edits))


def test_every_truncation_is_refused():
    for length in range(len(SAMPLE)):
        with pytest.raises(ElfError):
            read_sections(SAMPLE[:length])


def test_corruption_is_refused_or_leaves_everything_in_bounds():
    generator = random.Random(1)
    accepted = 0
    for _ in range(5000):
        places = generator.sample(range(len(SAMPLE)), generator.randint(1, 6))
        data = changed(*((place, "B", generator.choice([0, 1, 3, 8, 255])) for place in places))
        try:
            sections = read_sections(data)
        except ElfError:
            continue
        accepted += 1
        for found in sections:
            assert len(data[found.offset : found.offset + found.file_size]) == found.file_size
            assert found.name + b"\0" in data
            assert found.pack() == data[found.header_offset : found.header_offset + 64]
    assert 500 < accepted < 4500
