"""What the output holds, as `readelf` sees it."""

import struct

import pytest
from embed.toolchain import (
    END,
    IMAGE,
    PRINT_IMAGE,
    START,
    build,
    contents,
    embedded,
    relocations,
    run,
    sections,
    symbols,
)


@pytest.mark.parametrize("used", [[START, END], [START], [END], []])
def test_each_symbol_is_there_once_and_local_whichever_the_code_uses(tmp_path, used):
    source = "".join(f"extern char {name}[]; char* p{name} = {name};" for name in used)
    output = embedded(build(tmp_path / "uses.c", f"int x; {source}"))
    *others, section = sections(output)
    assert (section.name, section.type, section.flags) == (f".rodata.{START}", "PROGBITS", "A")
    assert contents(output, section) == IMAGE + b"\0"
    ours = [symbol for symbol in symbols(output) if symbol.name in (START, END)]
    assert [(s.name, s.value, s.binding, int(s.section)) for s in ours] == [
        (START, 0, "LOCAL", len(others)),
        (END, len(IMAGE), "LOCAL", len(others)),
    ]


@pytest.mark.parametrize("compiler", ["g++", "clang++", "clang++ --target=aarch64-linux-gnu"])
def test_everything_else_is_kept(cpp_objects, compiler):
    source, _ = cpp_objects(*compiler.split(), "-fPIC", "-O1", "-g", "-ffunction-sections")
    before = source.read_bytes()
    output = embedded(source)
    after = output.read_bytes()
    assert source.read_bytes() == before
    # All of the header but the place and length of the section table.
    assert after[:40] + after[48:60] + after[62:64] == before[:40] + before[48:60] + before[62:64]
    for old, new in zip(sections(source), sections(output)[:-1], strict=True):
        assert (new.name, new.type, new.flags, new.link) == (*old[:2], old.flags, old.link)
        if old.type in ("PROGBITS", "NOTE", "X86_64_UNWIND", "GROUP"):
            assert contents(output, new) == contents(source, old)
    old_symbols, new_symbols = (
        [symbol for symbol in symbols(path) if symbol.name not in (START, END)]
        for path in (source, output)
    )
    assert new_symbols == old_symbols
    assert len(relocations(source)) > 20
    assert relocations(output) == relocations(source)
    groups = run("readelf", "--wide", "--section-groups", source)
    assert b"COMDAT" in groups
    assert run("readelf", "--wide", "--section-groups", output) == groups


def test_relocations_without_addends_are_renumbered(plain):
    """No compiler for these CPUs writes SHT_REL, so one is made from a table with addends."""
    data = bytearray(plain.read_bytes())
    index, table = next((i, s) for i, s in enumerate(sections(plain)) if s.type == "RELA")
    entries = contents(plain, table)
    short = b"".join(entries[start : start + 16] for start in range(0, table.size, 24))
    data[table.offset : table.offset + len(short)] = short
    header = struct.unpack_from("<Q", data, 40)[0] + 64 * index
    for place, field, value in ((4, "<I", 9), (32, "<Q", len(short)), (56, "<Q", 16)):
        struct.pack_into(field, data, header + place, value)
    plain.write_bytes(data)
    assert any(row[2:] == (START,) for row in relocations(plain))
    assert relocations(embedded(plain)) == relocations(plain)


def test_no_stack_note_is_added(tmp_path):
    source = build(tmp_path / "bare.s", ".data\n.byte 1\n", "gcc")
    assert ".note.GNU-stack" not in [section.name for section in sections(embedded(source))]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_embedding_again_gives_the_bytes_of_embedding_once(tmp_path, compiler):
    source = build(tmp_path / "main.c", PRINT_IMAGE, compiler)
    again = embedded(source, b"first")
    for image in (b"other", IMAGE * 9, IMAGE):
        embedded(again, image, output=again)
        assert again.read_bytes() == embedded(source, image, output=tmp_path / "1.o").read_bytes()


def test_section_of_our_name_is_not_overwritten_if_it_holds_more(tmp_path):
    source = f'.section .rodata.{START},"a"\n{START}: .byte 1\nmine: .byte 2\n{END}: .byte 0\n'
    output = embedded(build(tmp_path / "shared.s", source, "gcc"))
    named = [section for section in sections(output) if section.name == f".rodata.{START}"]
    assert [contents(output, section) for section in named] == [b"\1\2\0", IMAGE + b"\0"]


def test_huge_alignment_is_not_written_out_as_padding(plain):
    data = bytearray(plain.read_bytes())
    table, count = struct.unpack_from("<Q12xH", data, 40)
    for index in range(1, count):
        struct.pack_into("<Q", data, table + 64 * index + 48, 1 << 40)
    plain.write_bytes(data)
    assert embedded(plain).stat().st_size < 4 * len(data)


def test_sections_stay_aligned_in_the_file(tmp_path):
    source = build(tmp_path / "page.c", "const char page[9] __attribute__((aligned(4096))) = {1};")
    rodata = next(s for s in sections(embedded(source)) if s.name == ".rodata")
    assert rodata.offset % 4096 == 0
