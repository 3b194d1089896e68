"""The output is linked by real linkers and run, and the program prints the bytes that it sees."""

import ctypes
import shutil

import pytest
from embed.toolchain import (
    END,
    HOST,
    IMAGE,
    PRINT_IMAGE,
    START,
    build,
    embedded,
    link_and_run,
    linker_flags,
    need,
    run,
    sections,
    symbols,
)

PRINTED = IMAGE + b"\0"
every_linker = pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])


@every_linker
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("code", ["-fPIC -O0 -g -gz", "-fno-pic -O2 -fdata-sections"])
def test_c_program_sees_the_image_and_a_nul(compiled, tmp_path, compiler, code, linker):
    source = shutil.copy(compiled("c.c", PRINT_IMAGE, compiler, *code.split()), tmp_path / "c.o")
    flags = ["-no-pie", "-Wl,--gc-sections"] if "-fno-pic" in code else []
    assert link_and_run(embedded(source), *flags, linker=linker) == PRINTED


@every_linker
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cpp_inline_functions_are_still_shared_between_objects(cpp_objects, compiler, linker):
    main, other = cpp_objects(compiler, "-fPIC", "-O1", "-g", "-ffunction-sections")
    assert link_and_run(embedded(main), other, driver="g++", linker=linker) == PRINTED


@every_linker
def test_nvcc_object_keeps_its_own_device_code(compiled, tmp_path, linker):
    cuda = f'__global__ void k(int* x) {{ *x = 1; }}\nextern "C" {{{PRINT_IMAGE}}}'
    # Its registration with the runtime starts no driver, so the program runs without a GPU.
    source = compiled("k.cu", cuda.replace("int main", "int print"), "nvcc")
    source = shutil.copy(source, tmp_path / "k.o")
    main = build(tmp_path / "main.c", "int print(void); int main(void) { return print(); }")
    output, program = embedded(source), tmp_path / "program"
    assert ".nv_fatbin" in [section.name for section in sections(output)]
    run("nvcc", "-nodlink", main, output, "-Xcompiler", linker_flags(linker)[0], "-o", program)
    assert run(program) == PRINTED


@every_linker
@pytest.mark.parametrize("compiler", ["aarch64-linux-gnu-gcc", "clang --target=aarch64-linux-gnu"])
def test_aarch64_program_sees_the_image(compiled, tmp_path, compiler, linker):
    need("aarch64-linux-gnu-gcc")
    source = compiled("arm.c", PRINT_IMAGE, *compiler.split(), "-fPIC", "-O2", "-g")
    output, program = embedded(shutil.copy(source, tmp_path / "arm.o")), tmp_path / "program"
    # A cross gcc looks for lld and mold only under its own prefix.
    driver = ["clang", "--target=aarch64-linux-gnu"] if linker in ("lld", "mold") else []
    run(*(driver or ["aarch64-linux-gnu-gcc"]), output, *linker_flags(linker), "-o", program)
    emulator = [] if HOST == "aarch64" else ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
    assert run(*emulator, program) == PRINTED


@every_linker
def test_objects_with_one_name_keep_their_own_images_and_export_none(tmp_path, linker):
    images, objects = {"one": b"short", "two": b"a longer image"}, []
    for function, image in images.items():
        source = f"extern const char {START}[]; const char* {function}(void) {{ return {START}; }}"
        objects.append(embedded(build(tmp_path / f"{function}.c", source), image))
    library = tmp_path / "library.so"
    run("gcc", "-shared", *objects, *linker_flags(linker), "-o", library)
    assert b"cubin" not in run("readelf", "--wide", "--dyn-syms", library)
    for function, image in images.items():
        pointer = ctypes.CFUNCTYPE(ctypes.c_char_p)((function, ctypes.CDLL(str(library))))
        assert pointer() == image


@every_linker
def test_stack_stays_non_executable(plain, linker):
    link_and_run(embedded(plain), linker=linker)
    segments = run("readelf", "--wide", "--segments", plain.with_name("program")).decode()
    (stack,) = (line.split() for line in segments.splitlines() if "GNU_STACK" in line)
    assert stack[-2] == "RW"


@pytest.mark.parametrize("attribute", ["weak", 'visibility("hidden")', 'visibility("protected")'])
def test_weak_and_hidden_references_become_the_local_symbols(tmp_path, attribute):
    source = PRINT_IMAGE.replace("extern", f"extern __attribute__(({attribute}))")
    assert link_and_run(embedded(build(tmp_path / "main.c", source))) == PRINTED


def test_common_thread_local_and_zeroed_data_survive(tmp_path):
    source = "int common; __thread int own = 7; static char zeros[1 << 24];\n" + PRINT_IMAGE
    source = source.replace("return 0", "return common + own - 7 + ((volatile char*)zeros)[99]")
    output = embedded(build(tmp_path / "main.c", source, "gcc", "-fcommon"))
    assert output.stat().st_size < 10_000
    assert link_and_run(output) == PRINTED


def test_clang_object_can_still_be_folded_safely(tmp_path):
    """Only the renumbered table of significant addresses keeps these two functions apart."""
    source = "int a(void) { return 1; } int b(void) { return 1; } int (*volatile f[])() = {a, b};"
    source = PRINT_IMAGE.replace("int main", f"{source}\nint main")
    source = source.replace("return 0", "return f[0] == f[1]")
    # Enough symbols ahead of them for indexes of two bytes.
    source = "".join(f"int v{n}(void) {{ return {n} + 2; }}\n" for n in range(70)) + source
    original = build(tmp_path / "main.c", source, "clang", "-O1", "-fPIC", "-ffunction-sections")
    assert link_and_run(embedded(original), "-Wl,--icf=safe", linker="lld") == PRINTED


def test_clang_call_graph_profile_is_carried_over(tmp_path):
    source = PRINT_IMAGE + '__asm__(".cg_profile main, fwrite, 32");'
    output = embedded(build(tmp_path / "main.c", source, "clang", "-fPIC"))
    assert ".llvm.call-graph-profile" in [section.name for section in sections(output)]
    assert link_and_run(output, linker="lld") == PRINTED


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_merged_objects_take_an_image_and_then_another(cpp_objects, tmp_path, linker):
    merged, again = tmp_path / "merged.o", tmp_path / "again.o"
    run("ld.bfd", "-r", *cpp_objects("g++", "-fPIC", "-O1"), "-o", merged)
    run(f"ld.{linker}", "-r", embedded(merged, b"first"), "-o", again)
    assert link_and_run(again, driver="g++") == b"first\0"
    assert link_and_run(embedded(again), driver="g++") == PRINTED


def test_several_names_in_one_object(tmp_path):
    names = ["k", "kk", "2d", "_"]
    declare = "".join(f"extern const char __tvm_ffi__cubin_{name}[];" for name in names)
    print_all = "".join(f"puts(__tvm_ffi__cubin_{name});" for name in names)
    source = f"#include <stdio.h>\n{declare} int main(void) {{ {print_all} }}"
    output = build(tmp_path / "main.c", source)
    for name in names:
        output = embedded(output, f"image {name}".encode(), name)
    output = embedded(output, b"new", "kk")
    assert link_and_run(output) == b"image k\nnew\nimage 2d\nimage _\n"


def test_image_that_shares_rodata_is_replaced_and_its_neighbours_kept(tmp_path):
    """tvm-ffi's own tool leaves such an object."""
    image = f'{START}: .ascii "old"\\n{END}:\\n.globl neighbour\\nneighbour: .asciz "kept"'
    escaped = image.replace('"', '\\"')
    source = PRINT_IMAGE.replace("return 0;", "extern char neighbour[]; puts(neighbour);")
    main = build(tmp_path / "main.c", source)
    data = f'__asm__(".pushsection .rodata\\n.globl {START}, {END}\\n{escaped}\\n.popsection");'
    old = tmp_path / "old.o"
    run("ld.bfd", "-r", main, build(tmp_path / "data.c", data), "-o", old)
    run("objcopy", "--localize-symbol", START, "--localize-symbol", END, old)
    assert link_and_run(old) == b"oldkkept\n"
    assert link_and_run(embedded(old)) == PRINTED + b"kept\n"


def test_stripped_object_gains_a_symbol_table(plain, tmp_path):
    stripped = build(tmp_path / "stripped.c", "int unused = 1;")
    run("strip", stripped)
    assert "SYMTAB" not in [section.type for section in sections(stripped)]
    output = embedded(stripped)
    assert [symbol.name for symbol in symbols(output)] == ["", START, END]
    run("objcopy", "--globalize-symbol", START, "--globalize-symbol", END, output)
    assert link_and_run(plain, output) == PRINTED


@pytest.mark.parametrize("count", [0xFEFF, 0xFF00, 0xFF80])
def test_section_count_may_cross_or_exceed_the_16_bit_limit(tmp_path, count):
    # The assembler adds the null section, .text, .data, .bss, and tables of symbols and names;
    # the source adds its stack note and one section of relocations.
    lines = [f'.section .note.GNU-stack,""\n.data\n.globl image\nimage: .quad {START}, {END}']
    lines += [f'.section .rodata.{n},"a"' for n in range(count - 9)]
    lines += [".globl last\nlast: .byte 42\n"]
    source = build(tmp_path / "many.s", "\n".join(lines), "gcc")
    header = run("readelf", "--file-header", source).decode()
    assert count > 0xFF00 or str(count) in header
    main = """
    #include <stdio.h>
    extern const char *image[2], last;
    int main(void) { fwrite(image[0], 1, image[1] - image[0] + 1, stdout); return last - 42; }
    """
    output = embedded(embedded(source, b"first"))
    assert link_and_run(output, build(tmp_path / "main.c", main), linker="gold") == PRINTED
