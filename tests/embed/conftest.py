import shutil

import pytest
from embed.toolchain import PRINT_IMAGE, build

# Inline functions, templates and an exception: COMDAT groups, unwind tables and weak symbols.
CPP_SOURCE = """
extern "C" const char __tvm_ffi__cubin_k[], __tvm_ffi__cubin_k_end[];
extern "C" long write(int, const void*, unsigned long);
inline int& calls() { static int count; return count; }
template <int N> __attribute__((noinline)) int counted() { return calls() += N; }
thread_local int per_thread = 4;
int from_other_object();
struct Image {
  virtual void print() {
    write(1, __tvm_ffi__cubin_k, __tvm_ffi__cubin_k_end - __tvm_ffi__cubin_k + 1);
  }
};
int (*volatile address_taken)() = from_other_object;
int main() {
  try { throw counted<1>(); } catch (int) { (new Image)->print(); }
  return address_taken() + counted<2>() + per_thread == 3 + 5 + 4 ? 0 : 1;
}
"""
CPP_OTHER_SOURCE = """
inline int& calls() { static int count; return count; }
template <int N> __attribute__((noinline)) int counted() { return calls() += N; }
int from_other_object() { return counted<2>(); }
"""


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Compiles each source once with each command."""
    cache = {}

    def compile_once(filename, source, *command):
        key = filename, source, command
        if key not in cache:
            cache[key] = build(tmp_path_factory.mktemp("compiled") / filename, source, *command)
        return cache[key]

    return compile_once


@pytest.fixture
def plain(compiled, tmp_path):
    """An object of this test's own, whose program prints the image `k` and the byte after it."""
    return shutil.copy(compiled("plain.c", PRINT_IMAGE), tmp_path / "plain.o")


@pytest.fixture
def cpp_objects(compiled, tmp_path):
    """The same in C++, and a second object that shares its inline functions."""

    def objects(*command):
        return [
            shutil.copy(compiled(f"{name}.cpp", source, *command), tmp_path / f"{name}.o")
            for name, source in (("main", CPP_SOURCE), ("other", CPP_OTHER_SOURCE))
        ]

    return objects
