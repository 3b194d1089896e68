"""Real compilers, linkers and `readelf`. A test that needs a missing one is skipped."""

import platform
import re
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import pytest

from autopatch.embed import embed_cubin

HOST = platform.machine()
START, END = "__tvm_ffi__cubin_k", "__tvm_ffi__cubin_k_end"
# Every byte value, and a length that no alignment rounds to.
IMAGE = bytes(range(256)) * 3 + b"odd"

# Prints the image and the byte after it.
PRINT_IMAGE = f"""
#include <stdio.h>
extern const char {START}[], {END}[];
int main(void) {{ fwrite({START}, 1, {END} - {START} + 1, stdout); return 0; }}
"""

SectionRow = namedtuple("SectionRow", "name type offset size flags link info")
SymbolRow = namedtuple("SymbolRow", "name value size type binding visibility section")


def need(program):
    if sys.platform != "linux":
        pytest.skip("needs a toolchain that makes ELF files")
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def run(*command):
    need(str(command[0]))
    result = subprocess.run([str(word) for word in command], capture_output=True)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    assert not result.stderr, result.stderr.decode(errors="replace")
    return result.stdout


def build(path, source, *command):
    """Write `source` to `path`, and compile it to the object beside it."""
    path.write_text(source)
    run(*(command or ["gcc", "-fPIC"]), "-c", path, "-o", path.with_suffix(".o"))
    return path.with_suffix(".o")


def embedded(source, image=IMAGE, name="k", output=None):
    output = output or source.with_name(f"{source.stem}+{name}.o")
    cubin = source.with_name("image.cubin")
    cubin.write_bytes(image)
    embed_cubin(cubin, source, output, name)
    return output


def linker_flags(linker):
    need(f"ld.{linker}")
    return [f"-fuse-ld={linker}", "-Wl,--fatal-warnings"]


def link_and_run(first, *arguments, driver="gcc", linker="bfd"):
    program = Path(first).with_name("program")
    run(driver, first, *arguments, *linker_flags(linker), "-o", program)
    return run(program)


def sections(path):
    row = re.compile(
        r" *\[ *\d+\] (\S*) +(SYMTAB SECTION INDICES|\S+) +\w{16} (\w+) (\w+) \w+"
        r" +([A-Za-z]*) +(\d+) +(\d+) +\d+"
    )
    lines = run("readelf", "--wide", "--section-headers", path).decode().splitlines()
    return [
        SectionRow(m[1], m[2], int(m[3], 16), int(m[4], 16), m[5], int(m[6]), int(m[7]))
        for m in map(row.fullmatch, lines)
        if m
    ]


def symbols(path):
    row = re.compile(r" *\d+: (\w+) +(\w+) (\w+) +(\w+) +(\w+) +(\w+) ?(.*)")
    lines = run("readelf", "--wide", "--syms", path).decode().splitlines()
    return [
        SymbolRow(m[7], int(m[1], 16), int(m[2], 0), m[3], m[4], m[5], m[6])
        for m in map(row.fullmatch, lines)
        if m
    ]


def relocations(path):
    """The place, type, symbol name and addend of each; not the symbol's index or value."""
    rows = map(str.split, run("readelf", "--wide", "--relocs", path).decode().splitlines())
    return [(row[0], row[2], *row[4:]) for row in rows if len(row) > 2 and row[2][:2] == "R_"]


def contents(path, section):
    return path.read_bytes()[section.offset : section.offset + section.size]
