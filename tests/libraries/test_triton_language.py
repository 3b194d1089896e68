"""The patches to Triton's language and autotuner, and what `autopatch impact` says of them."""

import json
import sys
from importlib.metadata import version

import pytest
from libraries.triton_setup import run_program
from packaging.version import Version

RELEASE = Version(version("triton")).release[:2]

SOFTMAX = """
    import numpy

    @triton.jit
    def kernel(address, A: tl.constexpr, B: tl.constexpr, C: tl.constexpr, DIM: tl.constexpr):
        cells = address.to(tl.int64).to(tl.pointer_type(tl.float32)) + tl.arange(0, A * B * C)
        result = tl.softmax(tl.reshape(tl.load(cells), (A, B, C)), dim=DIM)
        tl.store(cells, tl.reshape(result, (A * B * C,)))

    errors = []
    for shape in ((4, 4, 4), (2, 4, 8)):
        x = numpy.random.default_rng(0).standard_normal(shape).astype("float32")
        for dim in (0, 1, 2, -1):
            expected = numpy.exp(x) / numpy.exp(x).sum(axis=dim, keepdims=True)
            got = reproduce_kernels.launch(kernel, x, *shape, dim)
            errors.append(float(abs(got - expected).max()))
    print(json.dumps(errors))
"""
COMPILES = """
    @triton.jit
    def kernel(out):
        cells = out + tl.arange(0, 4)[:, None] * 4 + tl.arange(0, 4)[None, :]
        tile = tl.softmax(tl.load(cells).to(tl.float32), dim={dim})
        sizes = [size for size in (8, 16) if size > {least}]
        tl.store(cells, tile.to(tl.int32) + len(sizes))

    print(json.dumps(compile_for_a_gpu(kernel).name))
"""


@pytest.mark.skipif(RELEASE < (3, 4), reason="softmax takes no axis")
def test_softmax_over_each_axis(tmp_path):
    assert max(run_program(tmp_path, SOFTMAX, TRITON_INTERPRET="1")) < 1e-6


@pytest.mark.skipif(not (3, 5) <= RELEASE < (3, 9), reason="needs a release with both bugs")
@pytest.mark.parametrize("options", [[], ["--observe"]])
def test_impact_tells_a_kernel_that_meets_a_bug_from_one_that_does_not(tmp_path, options):
    def triggered(**values):
        report = tmp_path / "report.json"
        launcher = ["-m", "autopatch", "impact", *options, f"--output={report}", "--"]
        run_program(tmp_path, COMPILES.format(**values), *launcher, sys.executable)
        rows = json.loads(report.read_text())["patches"]
        return {row["id"] for row in rows if row["level"] == "triggered"}

    assert triggered(dim=0, least=4) == set()
    expected = {"triton.softmax_wrong_axis", "triton.comprehension_ignores_filter"}
    assert triggered(dim=1, least=8) == expected


@pytest.mark.skipif(not (3, 5) <= RELEASE < (3, 9), reason="needs a release with the bug")
def test_filters_stack_and_one_that_is_known_only_at_run_time_is_refused(tmp_path):
    program = """
        @triton.jit
        def stacked(out):
            tl.store(out, len([size for size in (8, 16, 32, 64) if size > 8 if size < 64]))

        @triton.jit
        def dynamic(out):
            tl.store(out, len([size for size in (8, 16) if size > tl.load(out)]))

        try:
            compile_for_a_gpu(dynamic)
        except triton.CompilationError as error:
            print(json.dumps([constant_stored_by(stacked), str(error)]))
    """
    count, message = run_program(tmp_path, program)
    assert count == 2 and "known at compile time" in message


def test_an_autotuner_can_be_copied_and_a_worker_thread_sees_its_arguments(tmp_path):
    program = """
        import copy
        from concurrent.futures import ThreadPoolExecutor
        from reproduce_autotuner import autotuned

        seen = []

        def record(value, BLOCK):
            with ThreadPoolExecutor() as pool:
                seen.append(pool.submit(lambda: kernel.nargs).result())

        kernel = autotuned(record)
        kernel[(1,)](7)
        print(json.dumps([seen, kernel.nargs, copy.deepcopy(kernel).nargs]))
    """
    assert run_program(tmp_path, program) == [[{"value": 7}] * 3, None, None]
