"""The tvm_ffi patches on the real library, beyond what their reproducers show."""

import ctypes
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from embed.toolchain import IMAGE, PRINT_IMAGE, START, build, link_and_run, need, run, symbols

tvm_ffi = pytest.importorskip("tvm_ffi")
tool = pytest.importorskip("tvm_ffi.utils.embed_cubin")
cpp = pytest.importorskip("tvm_ffi.cpp")

SOURCE = """
extern "C" const char __tvm_ffi__cubin_a[], __tvm_ffi__cubin_b[];
extern "C" __attribute__((visibility("default"))) const char* image(int second) {
  return second ? __tvm_ffi__cubin_b : __tvm_ffi__cubin_a;
}
int first_byte() { return __tvm_ffi__cubin_a[0]; }
int count_calls() { static int calls; return ++calls; }
"""
FLAGS = ["--cubin", "image", "--input-obj", "main.o", "--output-obj", "out.o", "--name", "k"]
needs_object_output = pytest.mark.skipif(
    "output" not in inspect.signature(cpp.build_inline).parameters,
    reason="this tvm-ffi cannot build objects",
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    need("ninja")
    build(tmp_path / "main.c", PRINT_IMAGE)
    Path("image").write_bytes(IMAGE)


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """One build folder for all the tests, so that tvm-ffi's headers are compiled once."""
    return {
        "cpp_sources": SOURCE,
        "functions": ["first_byte", "count_calls"],
        "extra_cflags": ["-O0"],
        "build_directory": str(tmp_path_factory.mktemp("build")),
    }


def images_in(library):
    copy = shutil.copy(library, f"./{os.urandom(8).hex()}.so")
    image = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int)(("image", ctypes.CDLL(copy)))
    return [image(0), image(1)]


def python(*words, **environment):
    command = [sys.executable, *words]
    return subprocess.run(command, env={**os.environ, **environment}, capture_output=True)


def test_tool_in_a_child_process_needs_no_binutils_and_keeps_its_exit_codes(tmp_path):
    def status(*changes):
        words = ["-m", tool.__name__, *FLAGS, *changes]
        result = python(*words, PATH="", PYTHONIOENCODING="ascii")
        assert result.stderr.count(b"\n") == (result.returncode != 0), result.stderr
        return result.returncode

    assert [status(), status("--cubin", "absent"), status("--input-obj", "image")] == [0, 1, 2]
    assert link_and_run(tmp_path / "out.o") == IMAGE + b"\0"


def test_imported_tool_keeps_its_signature_and_exceptions(tmp_path):
    names = ["cubin_path", "input_obj_path", "output_obj_path", "name", "verbose"]
    assert list(inspect.signature(tool.embed_cubin).parameters) == names
    values = [Path("image"), Path("main.o"), Path("main.o"), "k", False]
    assert tool.embed_cubin(**dict(zip(names, values, strict=True))) is None
    assert link_and_run(tmp_path / "main.o") == IMAGE + b"\0"
    with pytest.raises(FileNotFoundError):
        tool.embed_cubin(Path("absent"), *values[1:])
    with pytest.raises(RuntimeError):
        tool.embed_cubin(Path("."), *values[1:])


def test_imported_main_reads_argv_and_returns_the_status(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["tool", *FLAGS])
    assert tool.main() == 0
    monkeypatch.setattr(sys, "argv", ["tool", *FLAGS, "--output-obj", "image/out.o"])
    assert tool.main() == 2


def test_object_from_the_unpatched_tool_takes_a_new_image(tmp_path):
    assert python("-m", tool.__name__, *FLAGS, AUTOPATCH_DISABLE="1").returncode == 0
    assert "_binary_embedded_k_cubin_size" in [symbol.name for symbol in symbols("out.o")]
    Path("image").write_bytes(b"new")
    tool.embed_cubin(Path("image"), Path("out.o"), Path("out.o"), "k")
    assert link_and_run(tmp_path / "out.o") == b"new\0"
    assert [symbol.name for symbol in symbols("out.o")].count(START) == 1


def test_library_is_linked_again_when_an_image_changes_and_only_then(options):
    def built(a, b):
        library = cpp.build_inline("demo", embed_cubin={"b": b, "a": a}, **options)
        assert images_in(library) == [a, b]
        return [os.stat(p).st_mtime_ns for p in (library, Path(library).with_name("cpp_0.o"))]

    first = built(b"one", b"two")
    assert built(b"one", b"two") == first
    for images in ((b"two", b"one"), (b"twoo", b"ne")):
        linked, compiled = built(*images)
        assert linked > first[0]
        assert compiled == first[1]


def test_patched_and_unpatched_runs_do_not_use_each_others_library(options):
    images = {"a": b"cached", "b": b"images"}
    script = (
        "from tvm_ffi.cpp import build_inline;"
        f"print(build_inline('demo', embed_cubin={images}, **{options}))"
    )
    made_by_the_old_tool = []
    # The other patch changes the command too, and would hide a lack in this one.
    for disabled in ("", "tvm_ffi.embed_cubin_tool", ""):
        disabled += " tvm_ffi.stale_cubin_in_build_directory"
        library = python("-c", script, AUTOPATCH_DISABLE=disabled).stdout.decode().strip()
        made_by_the_old_tool.append(b"_binary_embedded_" in Path(library).read_bytes())
    assert made_by_the_old_tool == [False, True, False]


def test_each_content_is_loaded_once_and_earlier_modules_go_on_working(options):
    modules = [
        cpp.load_inline("loaded", embed_cubin={"a": image, "b": b"-"}, **options)
        for image in (b"A", b"A", b"B", b"B", b"A")
    ]
    assert bytes(module.first_byte() for module in modules) == b"AABBA"
    assert [module.count_calls() for module in modules] == [1, 2, 1, 2, 3]
    assert len(list(Path(options["build_directory"]).glob("loaded*.so"))) == 2


@needs_object_output
@pytest.mark.parametrize("output", ["demo.o", "unified.o"])
def test_object_output_holds_every_image_and_follows_changes(options, output):
    runtime = tvm_ffi.libinfo.find_libtvm_ffi()
    for a in (b"one", b"another"):
        built = cpp.build_inline("demo", embed_cubin={"a": a, "b": b"b"}, output=output, **options)
        assert Path(built).name == output
        subprocess.run(["g++", "-shared", built, runtime, "-o", "demo.so"], check=True)
        assert images_in("demo.so") == [a, b"b"]


@needs_object_output
def test_object_output_refuses_a_name_that_the_shell_would_split(options):
    with pytest.raises(RuntimeError, match="ASCII letters"):
        cpp.build_inline("demo", embed_cubin={"a; true": b"a"}, output="demo.o", **options)


@needs_object_output
def test_object_output_without_images_is_left_alone(options):
    built = cpp.build_inline("demo", output="plain.o", **options)
    assert [s.section for s in symbols(built) if s.name == "__tvm_ffi__cubin_a"] == ["UND"]
    assert "#" not in Path(built).with_name("build.ninja").read_text()


def test_cmake_makefiles_follow_an_image_that_the_link_depends_on():
    helpers = next(Path(tvm_ffi.__file__).parent.rglob("EmbedCubin.cmake"), None)
    if helpers is None or "tvm_ffi_embed_bin_into" not in helpers.read_text():
        pytest.skip("this tvm-ffi has no tvm_ffi_embed_bin_into")
    need("make")
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.18)
        project(demo C)
        include("{helpers}")
        add_executable(demo main.c)
        tvm_ffi_embed_bin_into(demo SYMBOL k BIN ${{CMAKE_SOURCE_DIR}}/image)
        set_property(TARGET demo APPEND PROPERTY LINK_DEPENDS ${{CMAKE_SOURCE_DIR}}/image)
    """)
    run("cmake", "-B", "out", "-G", "Unix Makefiles", f"-DPython_EXECUTABLE={sys.executable}")
    for image in (b"first", b"other", b"of another size"):
        Path("image").write_bytes(image)
        run("cmake", "--build", "out")
        assert run("out/demo") == image + b"\0"
