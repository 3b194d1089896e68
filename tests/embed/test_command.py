"""Exit codes, messages and files: a failure is one line, and leaves everything as it was."""

import os
import resource
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from embed.toolchain import END, IMAGE, PRINT_IMAGE, START, build, embedded, run, sections

import autopatch.embed
from autopatch._cli import main
from autopatch.embed import embed_cubin

DEFAULTS = {"output_obj": "out.o", "input_obj": "plain.o", "cubin": "image", "name": "k"}


def arguments(**changes):
    options = {**DEFAULTS, **changes}
    pairs = ((f"--{flag.replace('_', '-')}", str(value)) for flag, value in options.items())
    return ["embed-cubin", *(word for pair in pairs for word in pair)]


def in_child(*words, **options):
    command = [sys.executable, "-m", "autopatch", *words]
    return subprocess.run(command, capture_output=True, text=True, **options)


def snapshot():
    return {path: (*path.lstat()[:7], path.lstat().st_mtime_ns) for path in Path().rglob("*")}


@pytest.fixture(autouse=True)
def folder(plain, monkeypatch):
    monkeypatch.chdir(plain.parent)
    Path("image").write_bytes(IMAGE)
    Path("out.o").write_bytes(b"the old output")


@pytest.fixture
def refused(capsys):
    def check(status, *words, **changes):
        before = snapshot()
        assert main(arguments(**changes)) == status
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)
        for word in (*words, *changes.values()):
            assert str(word) in err
        assert snapshot() == before

    return check


def test_success_names_the_output_and_verbose_adds_sizes_and_symbols(capsys):
    assert main(arguments()) == 0
    assert "out.o" in capsys.readouterr().out
    assert main([*arguments(), "-v"]) == 0
    out = capsys.readouterr().out
    assert all(word in out for word in ("out.o", str(len(IMAGE)), START, END))


@pytest.mark.parametrize("verbose", [[], ["-v"]])
def test_needs_no_other_program_and_no_more_than_ascii(verbose):
    environment = {**os.environ, "PATH": "", "PYTHONIOENCODING": "ascii"}
    result = in_child(*arguments(output_obj="größe ✓.o"), *verbose, env=environment)
    assert (result.returncode, result.stderr) == (0, "")
    assert Path("größe ✓.o").read_bytes() == embedded(Path("plain.o")).read_bytes()


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_stdout_that_takes_nothing_is_no_failure(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "autopatch", *arguments(), "-v"]
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered}
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=environment)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")
    assert IMAGE in Path("out.o").read_bytes()


def test_parent_folders_are_made():
    assert main(arguments(output_obj="a/b/out.o")) == 0
    assert IMAGE in Path("a/b/out.o").read_bytes()


@pytest.mark.parametrize("target", ["out.o", "not/yet/there.o"])
def test_symbolic_link_is_followed(target):
    Path("link.o").symlink_to(target)
    assert main(arguments(output_obj="link.o")) == 0
    assert Path("link.o").is_symlink()
    assert IMAGE in Path(target).read_bytes()


@pytest.mark.parametrize("output, mode", [("new.o", 0o640), ("out.o", 0o700)])
def test_new_output_follows_the_umask_and_a_replaced_one_keeps_its_mode(output, mode):
    Path("out.o").chmod(0o700)
    assert in_child(*arguments(output_obj=output), umask=0o027).returncode == 0
    assert Path(output).stat().st_mode & 0o777 == mode


def test_output_may_be_the_input():
    expected = embedded(Path("plain.o")).read_bytes()
    assert main(arguments(output_obj="plain.o")) == 0
    assert Path("plain.o").read_bytes() == expected


def test_flags_may_be_joined_to_their_values_or_shortened():
    assert main(["embed-cubin", "--name=k", "--out=-o", "--in", "plain.o", "--cubin=image"]) == 0
    assert Path("-o").read_bytes() == embedded(Path("plain.o")).read_bytes()


@pytest.mark.parametrize(
    "words", [["embed-cubin"], [*arguments(), "--unknown"], arguments(output_obj="-v")]
)
def test_wrong_usage_is_one_line(words, capsys):
    with pytest.raises(SystemExit) as stop:
        main(words)
    assert (stop.value.code, capsys.readouterr().err.count("\n")) == (2, 1)


@pytest.mark.parametrize("flag", ["cubin", "input_obj"])
@pytest.mark.parametrize("path", ["absent", "image/below"])
def test_missing_input_exits_1(refused, flag, path):
    refused(1, "no such file", **{flag: path})


def test_bad_input_makes_no_parent_folder():
    assert main(arguments(cubin="absent", output_obj="new/out.o")) == 1
    assert not Path("new").exists()


@pytest.mark.parametrize("name", ["", "my-kernels", "a.b", "a b", "é", "٣", "a$"])
def test_bad_name(refused, name):
    refused(2, "ASCII letters", name=name)


def test_name_may_not_end_in_a_newline():
    assert main(arguments(name="k\n")) == 2


@pytest.mark.parametrize("flag", ["cubin", "input_obj"])
def test_input_that_is_empty_endless_too_large_or_no_file(refused, flag):
    Path("empty").touch()
    refused(2, "is empty", **{flag: "empty"})
    Path("folder").mkdir()
    refused(2, "a folder", **{flag: "folder"})
    os.mkfifo("pipe")
    refused(2, "not a file", **{flag: "pipe"})
    Path("loop").symlink_to("loop")
    refused(2, "cannot be read", **{flag: "loop"})
    with open("sparse", "wb") as file:
        file.truncate((2 << 30) + 1)
    refused(2, "2 GiB", **{flag: "sparse"})


def test_output_that_cannot_be_written(refused):
    Path("folder").mkdir()
    for output in ("folder", "image/out.o", "x" * 300):
        refused(2, "cannot be written", output_obj=output)
    refused(2, "overwrite the image", output_obj="image")


@pytest.mark.parametrize("output", ["out.o", "new/folders/out.o"])
def test_write_that_fails_midway_leaves_nothing_behind(output):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    before = snapshot()
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    result = in_child(*arguments(output_obj=output), preexec_fn=limit_file_size, env=environment)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert output in result.stderr
    assert snapshot() == before


@pytest.mark.parametrize("command", ["gcc -flto", "gcc -flto -ffat-lto-objects", "clang -flto"])
def test_lto_object(refused, tmp_path, command):
    source = build(tmp_path / "lto.c", PRINT_IMAGE, *command.split())
    refused(2, "LTO", "-fno-lto", input_obj=source)


def test_files_that_are_not_relocatable_objects(refused):
    output = embedded(Path("plain.o"))
    run("ar", "rc", "archive.a", "plain.o")
    run("gcc", "-no-pie", output, "-o", "program")
    run("gcc", "-shared", output, "-o", "library.so")
    Path("text").write_text(PRINT_IMAGE)
    refused(2, "an archive", input_obj="archive.a")
    refused(2, "an executable", input_obj="program")
    refused(2, "a shared library", input_obj="library.so")
    refused(2, "not an ELF file", input_obj="text")


@pytest.mark.parametrize(
    ("target", "cause"),
    [("i386", "64-bit"), ("aarch64_be", "little-endian"), ("mips64el", "MIPS")],
)
def test_objects_of_other_layouts(refused, tmp_path, target, cause):
    source = build(tmp_path / "other.c", "int x = 1;", "clang", f"--target={target}-linux-gnu")
    refused(2, cause, input_obj=source)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f".globl {START}, {END}\n{START}: {END}:", "global"),
        (f".weak {END}\n{START}: {END}:", "global"),
        (f".comm {START}, 8\n.comm {END}, 8", "global"),
        (f"{START}:", "only one"),
        (f"{END}: .quad {START}", "only one"),
    ],
)
def test_other_definitions_of_the_symbols(refused, tmp_path, source, cause):
    defined = build(tmp_path / "defined.s", f".data\n{source}\n", "gcc")
    refused(2, START, cause, input_obj=defined)


def test_two_merged_images_of_one_name(refused, tmp_path):
    one = embedded(build(tmp_path / "one.c", "static int x;"))
    run("ld.bfd", "-r", one, embedded(Path("plain.o")), "-o", "merged.o")
    refused(2, "several times", input_obj="merged.o")


def test_name_whose_symbols_belong_to_two_other_images(capsys):
    both = embedded(embedded(Path("plain.o")), name="k_end_end")
    assert main(arguments(input_obj=both, name="k_end")) == 2
    assert "other names" in capsys.readouterr().err


def test_truncated_object(refused):
    Path("cut.o").write_bytes(Path("plain.o").read_bytes()[:-1])
    refused(2, "truncated", input_obj="cut.o")


@pytest.mark.parametrize(
    ("kind", "in_header", "place", "field", "value", "cause"),
    [
        ("PROGBITS", True, 0, "<I", 1 << 31, "name of section"),
        ("PROGBITS", True, 24, "<Q", 1 << 63, "passes the end"),
        ("PROGBITS", True, 24, "<Q", 8, "overlaps"),
        ("PROGBITS", True, 32, "<Q", 1 << 63, "passes the end"),
        ("PROGBITS", True, 40, "<I", 999, "links to a section"),
        ("PROGBITS", True, 48, "<Q", 24, "power of two"),
        ("RELA", True, 4, "<I", 0x40000014, "not supported"),  # SHT_CREL
        ("RELA", True, 4, "<I", 2, "several symbol tables"),
        ("RELA", True, 4, "<I", 18, "extended section indexes"),
        ("RELA", True, 40, "<I", 0, "does not link to the symbol table"),
        ("RELA", True, 44, "<I", 999, "relocates a section"),
        ("RELA", True, 56, "<Q", 0, "24-byte relocations"),
        ("RELA", False, 12, "<I", 9999, "symbol that does not exist"),
        ("GROUP", True, 44, "<I", 9999, "symbol that does not exist"),
        ("GROUP", False, 4, "<I", 999, "member that does not exist"),
        ("SYMTAB", True, 40, "<I", 1, "should be a string table"),
        ("SYMTAB", True, 44, "<I", 1, "miscounts"),
        ("SYMTAB", True, 44, "<I", 9999, "miscounts"),
        ("SYMTAB", True, 56, "<Q", 16, "24-byte entries"),
        ("SYMTAB", False, 24, "<I", 1 << 31, "symbol's name"),
        ("SYMTAB", False, 30, "<H", 999, "section that does not exist"),
        ("SYMTAB", False, 30, "<H", 0xFFFF, "indexes are missing"),
    ],
)
def test_damaged_object(refused, cpp_objects, kind, in_header, place, field, value, cause):
    source, _ = cpp_objects("g++", "-fPIC", "-O1")
    data = bytearray(source.read_bytes())
    index, section = next((i, s) for i, s in enumerate(sections(source)) if s.type == kind)
    start = struct.unpack_from("<Q", data, 40)[0] + 64 * index if in_header else section.offset
    struct.pack_into(field, data, start + place, value)
    source.write_bytes(data)
    refused(2, cause, input_obj=source)


def test_fault_of_our_own_exits_3(monkeypatch, capsys):
    monkeypatch.setattr(autopatch.embed, "add_image", lambda *arguments: 1 / 0)
    assert main(arguments()) == 3
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert Path("out.o").read_bytes() == b"the old output"


def test_function_is_silent_and_raises_what_tvm_ffi_raises(capsys):
    assert embed_cubin("image", Path("plain.o"), "out.o", "k") is None
    with pytest.raises(FileNotFoundError, match="absent"):
        embed_cubin("absent", "plain.o", "out.o", "k")
    with pytest.raises(RuntimeError, match="not an ELF file"):
        embed_cubin("image", "image", "out.o", "k")
    assert capsys.readouterr() == ("", "")
