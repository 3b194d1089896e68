"""The DSL's host side: the command line, the decorators, pointers and the target's checks."""

import argparse
import gc
import inspect
import sys
import types
import weakref

import pytest
from libraries.cutlass_setup import cute, cutlass, skip_unless_selected

DSL = cutlass.cutlass_dsl
GMEM = (getattr(cutlass, "AddressSpace", None) or cute.AddressSpace).gmem


@pytest.fixture
def diagnostics_for(monkeypatch):
    """The kinds of diagnostic that the compiler turns on for a command line."""
    from cutlass._mlir import ir

    def diagnostics_for(*arguments):
        chosen = []
        monkeypatch.setattr(ir, "_GlobalDebug", types.SimpleNamespace(set_types=chosen.append))
        monkeypatch.setattr(sys, "argv", ["train.py", *arguments])
        with ir.Context():
            DSL.CuTeDSL._get_dsl().diagnostic()
        assert sys.argv == ["train.py", *arguments]
        return chosen

    return diagnostics_for


@pytest.mark.parametrize(
    "line",
    [
        "-h",
        "--help",
        "--he",
        "-hx",
        "-d",
        "-d 0",
        "-d=0",
        "-di all",
        "-diagnostics",
        "-- -diagnostic",
    ],
)
def test_the_programs_own_arguments_are_ignored(diagnostics_for, line):
    assert diagnostics_for(*line.split()) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-diagnostic", "diagnostic"),
        ("-diagnostic fail", "diagnostic-fail"),
        ("-h -diagnostic=info data.txt", "diagnostic-info"),
        ("-diagnostic -d fail", "diagnostic"),
    ],
)
def test_the_diagnostic_flag_still_works(diagnostics_for, line, expected):
    assert diagnostics_for(*line.split()) == [expected]


def test_the_programs_own_parser_still_sees_everything(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["train.py", "-d", "0"])
    assert argparse.ArgumentParser().parse_known_args()[1] == ["-d", "0"]


DECORATORS = {
    "kernel": lambda: cute.kernel,
    "kernel with arguments": lambda: cute.kernel(preprocess=False),
    "experimental by argument": lambda: cute.kernel(is_experimental=True),
    "experimental kernel": lambda: DSL.CuteExperimentalDSL.kernel,
    "experimental jit": lambda: DSL.CuteExperimentalDSL.jit,
    "jit": lambda: cute.jit,
}


@pytest.mark.parametrize("decorator", DECORATORS.values(), ids=DECORATORS)
def test_decorating_frees_the_callers_locals_and_records_its_file(decorator):
    skip_unless_selected("kernel_decorator_keeps_frames")

    def define():
        payload = set()

        @decorator()
        def function():
            pass

        return weakref.ref(payload), inspect.unwrap(function)._decorator_location.filename

    gc.disable()
    try:
        payload, filename = define()
        assert payload() is None
    finally:
        gc.enable()
    assert filename == __file__


NARROW = ["Boolean", "Int4", "Float4E2M1FN", "Float6E2M3FN", "Float6E3M2FN"]


@pytest.mark.parametrize("name", NARROW)
def test_pointers_to_narrow_types_are_aligned_to_a_byte(name):
    dtype, space, runtime = getattr(cutlass, name), GMEM, cute.runtime
    pointers = [
        runtime.make_ptr(dtype, 0x1001, space),
        runtime.make_ptr(dtype=dtype, value=0x1001, mem_space=space, assumed_align=None),
        runtime.nullptr(dtype, space),
        runtime._Pointer(0x1001, dtype, space, None),
        runtime._Pointer(pointer=0x1001, dtype=dtype, mem_space=space),
    ]
    assert {(p.dtype, p.memspace, p._assumed_align) for p in pointers} == {(dtype, space, 1)}


def test_other_alignments_are_unchanged():
    assert cute.runtime.make_ptr(cutlass.Float64, 8)._assumed_align == 8
    assert cute.runtime._Pointer(32, cutlass.Int4, GMEM, 16)._assumed_align == 16
    with pytest.raises(AssertionError, match="16 bytes aligned"):
        cute.runtime.make_ptr(cutlass.Int4, 0x1001, assumed_align=16)


@cute.kernel
def fp4_mma_kernel(data: cute.Pointer):
    def registers(shape, dtype):
        tensor = cute.make_rmem_tensor(shape, dtype)
        tensor.store(cute.make_tensor(cute.recast_ptr(data, dtype=dtype), tensor.layout).load())
        return tensor

    warp = cute.nvgpu.warp
    atom = cute.make_mma_atom(
        warp.MmaMXF4NVF4Op(cutlass.Float4E2M1FN, cutlass.Float32, cutlass.Float8E4M3FN)
    )
    scales = registers(4, cutlass.Float8E4M3FN)
    atom.set(warp.Field.SFA, scales.iterator)
    atom.set(warp.Field.SFB, scales.iterator)
    a = registers(((8, 2, 2), 1, 1), cutlass.Float4E2M1FN)
    b = registers(((8, 2), 1, 1), cutlass.Float4E2M1FN)
    c = registers(((2, 2), 1, 1), cutlass.Float32)
    cute.gemm(atom, c, a, b, c)
    cute.make_tensor(cute.recast_ptr(data, dtype=cutlass.Float32), c.layout).store(c.load())


@cute.jit
def fp4_mma(data: cute.Pointer):
    fp4_mma_kernel(data).launch(grid=(1, 1, 1), block=(32, 1, 1))


@pytest.mark.parametrize("arch", ["sm_120a", "sm_121a"])
def test_an_fp4_mma_kernel_compiles(arch, tmp_path):
    skip_unless_selected("warp_mma_rejects_sm121")
    if cutlass.CUDA_VERSION.major < 13:
        pytest.skip("needs the CUDA 13 build, whose assembler takes the instruction")
    data = cute.runtime.nullptr(cutlass.Float32, GMEM, 16)
    options = f"--gpu-arch {arch} --keep-ptx --keep-cubin --dump-dir {tmp_path}"
    compiled = cute.compile(fp4_mma, data, options=options)
    assert f".target {arch}" in compiled.__ptx__
    assert "kind::mxf4nvf4" in compiled.__ptx__
    assert compiled.__cubin__.startswith(b"\x7fELF")


@pytest.mark.parametrize("arch", ["sm_120a", "sm_121a"])
def test_mxf4_is_admitted_on_both_targets(monkeypatch, arch):
    skip_unless_selected("warp_mma_rejects_sm121")
    monkeypatch.setattr(DSL.CuTeDSL._get_dsl().envar, "arch", arch)
    mma = cute.nvgpu.warp.MmaMXF4Op(cutlass.Float4E2M1FN, cutlass.Float32, cutlass.Float8E8M0FNU)
    assert mma.sf_vec_size == 32


@pytest.mark.parametrize(
    ("arch", "scale", "complaint"),
    [
        ("sm_90a", "Float8E8M0FNU", "expects arch"),
        ("sm_121", "Float8E8M0FNU", "expects arch"),
        ("sm_121a", "Float8E4M3FN", "sf_type"),
    ],
)
def test_the_other_checks_of_fp4_mma_remain(monkeypatch, arch, scale, complaint):
    skip_unless_selected("warp_mma_rejects_sm121")
    monkeypatch.setattr(DSL.CuTeDSL._get_dsl().envar, "arch", arch)
    with pytest.raises(Exception, match=complaint):
        cute.nvgpu.warp.MmaMXF4Op(cutlass.Float4E2M1FN, cutlass.Float32, getattr(cutlass, scale))
