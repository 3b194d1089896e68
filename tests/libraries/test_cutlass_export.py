"""What `cute.runtime.load_module` hands to the native linker."""

import importlib

import pytest
from libraries.cutlass_setup import cute, cutlass, skip_unless_selected

from autopatch import elf

pytest.importorskip("tvm_ffi")


class Linked(Exception):
    """Carries the linker's arguments, and keeps it from running."""


@pytest.fixture(autouse=True)
def _selected():
    skip_unless_selected("export_duplicate_text_section")


@cute.kernel
def kernel():
    pass


@cute.jit
def launch(value: cutlass.Int32):
    kernel().launch(grid=(1, 1, 1), block=(1, 1, 1))


@pytest.fixture(scope="module")
def compiled():
    return cute.compile(launch, cutlass.Int32(0), options="--enable-tvm-ffi")


@pytest.fixture
def exported(compiled, tmp_path):
    compiled.export_to_c(str(tmp_path / "exported.o"), function_name="launch")
    return (tmp_path / "exported.o").read_bytes()


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads bytes from a file, and returns the bytes and the JITLink flag that the linker got."""
    from cutlass._mlir._mlir_libs._cutlass_ir import _execution_engine

    def stop(*args):
        raise Linked(*args)

    monkeypatch.setattr(_execution_engine, "BinaryExecutionEngine", stop)
    export = importlib.reload(importlib.import_module("cutlass.cute.export"))

    def load(content, name="loaded.o", enable_tvm_ffi=True):
        path = tmp_path / name
        path.write_bytes(content)
        with pytest.raises(Linked) as linked:
            cute.runtime.load_module(str(path), enable_tvm_ffi=enable_tvm_ffi)
        assert path.read_bytes() == content
        image, _libraries, use_jit_link = linked.value.args
        return image, use_jit_link

    yield load
    monkeypatch.undo()
    importlib.reload(export)


def text_sections(image):
    return [section for section in elf.read_sections(image) if section.name == b".text"]


def with_header(image, section):
    start = section.header_offset
    return image[:start] + section.pack() + image[start + elf.SECTION_HEADER.size :]


@pytest.mark.parametrize("enable_tvm_ffi", [True, False])
def test_only_the_flags_of_the_second_text_section_change(load, exported, enable_tvm_ffi):
    first, second = text_sections(exported)
    assert (first.flags, second.flags) == (6, 3)
    second.flags = 6
    assert load(exported, enable_tvm_ffi=enable_tvm_ffi) == (with_header(exported, second), True)


def test_a_third_text_section_is_repaired_too(load, exported):
    (other,) = [s for s in elf.read_sections(exported) if s.name == b".fini_array"]
    other.name_offset = text_sections(exported)[0].name_offset
    image, _ = load(with_header(exported, other))
    assert [section.flags for section in text_sections(image)] == [6, 6, 6]


def test_an_object_with_one_text_section_is_linked_as_before(load, exported):
    second = text_sections(exported)[1]
    second.name_offset += 1
    single = with_header(exported, second)
    assert load(single) == (single, False)


def test_a_shared_library_is_linked_as_before(load, exported):
    assert load(exported, name="loaded.so") == (b"", False)


def test_truncated_and_foreign_bytes_reach_the_linker_untouched(load, exported):
    big_endian = exported[:5] + b"\2" + exported[6:]
    truncated = [exported[:length] for length in (0, 3, 63, 64, len(exported) // 2, -1)]
    for content in [*truncated, big_endian, b"not an object file" * 9]:
        assert load(content) == (content, False)


def test_one_process_loads_an_object_many_times(exported, tmp_path):
    import tvm_ffi

    path = str(tmp_path / "exported.o")
    functions = [cute.runtime.load_module(path, enable_tvm_ffi=True).launch for _ in range(3)]
    assert all(isinstance(function, tvm_ffi.Function) for function in functions)
