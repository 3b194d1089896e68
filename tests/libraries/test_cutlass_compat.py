"""Code written for one release of the CuTe DSL, or of tvm-ffi, keeps working with another."""

import ctypes
import dataclasses
import importlib

import pytest
from libraries.cutlass_setup import cute, cutlass, skip_unless_selected

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.mark.parametrize("name", ["ThrMma", "ThrCopy"])
def test_old_thread_classes_are_the_new_ones(name):
    skip_unless_selected("removed_core_thr_classes")
    assert getattr(importlib.import_module("cutlass.cute.core"), name) is getattr(cute, name)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("cutlass.cute", "make_fragment"),
        ("cutlass.cute.tensor", "make_fragment"),
        ("cutlass.cute.arch", "ProxyKind"),
        ("cutlass.cute.arch", "SharedSpace"),
    ],
)
def test_old_names_come_with_a_star_import(module, name):
    module = importlib.import_module(module)
    assert module.__all__.count(name) == 1
    assert callable(getattr(module, name))


def traced(emit):
    """The IR that `emit()` adds to an empty block, with source locations."""
    from cutlass._mlir import ir

    with ir.Context(), ir.Location.unknown():
        module = ir.Module.create()
        with ir.InsertionPoint(module.body):
            emit()
        return module.operation.get_asm(enable_debug_info=True)


def fence(*args, **kwargs):
    return traced(lambda: cute.arch.fence_proxy(*args, **kwargs))


def test_fence_enums_give_the_same_code_as_their_strings():
    kinds, spaces = cute.arch.ProxyKind, cute.arch.SharedSpace
    assert fence(kinds.alias) == fence("alias") != fence("async")
    assert fence(kind=kinds.async_global) == fence("async.global")
    for space, text in [(spaces.shared_cta, "cta"), (spaces.shared_cluster, "cluster")]:
        expected = fence("async.shared", space=text)
        assert fence(kinds.async_shared, space=space) == expected
        assert fence("async.shared", space=space) == expected


def test_a_fence_is_located_in_the_users_code():
    code = fence(cute.arch.ProxyKind.alias)
    if ".py" not in fence("alias"):
        pytest.skip("this release records no source locations by default")
    assert __file__ in code
    assert "patch.py" not in code


def test_a_member_of_the_wrong_enum_is_still_refused():
    with pytest.raises(Exception, match=r"Expected a string literal|Invalid ProxyKind"):
        fence(cute.arch.SharedSpace.shared_cta)


@dataclasses.dataclass(frozen=True)
class Pair:
    left: cutlass.Int32
    right: cutlass.Int32


@cute.jit
def add(out: cute.Pointer, left: cutlass.Int32, *, right: cutlass.Int32 = 2):
    cute.make_tensor(out, cute.make_layout(1))[0] = left + right


@cute.jit
def take_pair(pair: Pair):
    pass


def test_keywords_and_defaults_work_with_an_old_tvm_ffi():
    skip_unless_selected("tvm_ffi_old_kwargs_wrapper")
    cell = ctypes.c_int32()
    pointer = cute.runtime.make_ptr(cutlass.Int32, 0)
    compiled = cute.compile(add, pointer, 0, right=0, options="--enable-tvm-ffi")
    compiled(ctypes.addressof(cell), left=40)
    assert cell.value == 42
    compiled(ctypes.addressof(cell), 40, right=5)
    assert cell.value == 45


def test_a_dataclass_with_an_old_tvm_ffi_says_to_upgrade():
    skip_unless_selected("tvm_ffi_old_kwargs_wrapper")
    pair = Pair(cutlass.Int32(1), cutlass.Int32(2))
    with pytest.raises(Exception, match=r"dataclass \(pair\).*upgrade apache-tvm-ffi"):
        cute.compile(take_pair, pair, options="--enable-tvm-ffi")
