"""Real kernels under the autotuner, and one from a damaged cache, launched on a GPU."""

import pytest
from libraries.test_triton_language import RELEASE, SOFTMAX
from libraries.triton_setup import run_program

torch = pytest.importorskip("torch")
if not torch.cuda.is_available():
    pytest.skip("needs a CUDA GPU", allow_module_level=True)

INCREMENT = """
    import torch
    from concurrent.futures import ThreadPoolExecutor

    @triton.autotune(
        [triton.Config({"BLOCK": size}) for size in (32, 64, 128)],
        key=["count"],
        restore_value=["values", "extra"],
    )
    @triton.jit
    def increment(values, extra, count, BLOCK: tl.constexpr):
        index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(values + index, tl.load(values + index, index < count) + 1, index < count)

    def call(start, extra):
        values = torch.full((100 + start,), start, device="cuda")
        increment[(8,)](values, extra, len(values))
        return values.unique().tolist()
"""
THREADS = """
    with ThreadPoolExecutor(4) as pool:
        print(list(pool.map(lambda start: call(start, torch.zeros(1).cuda()), range(8))))
"""


def test_threads_tune_one_kernel_at_once(tmp_path):
    assert run_program(tmp_path, INCREMENT + THREADS) == [[start + 1] for start in range(8)]


def test_an_optional_tensor_is_none(tmp_path):
    assert run_program(tmp_path, INCREMENT + "    print(call(4, None))") == [5]


def test_a_kernel_runs_after_its_binary_was_cut_short(tmp_path):
    program = """
        @triton.jit
        def kernel(out):
            tl.store(out, 42)

        print(constant_stored_by(kernel))
    """
    assert run_program(tmp_path, program) == 42
    (binary,) = tmp_path.glob("cache/*/kernel.cubin")
    binary.write_bytes(binary.read_bytes()[:1000])
    assert run_program(tmp_path, program) == 42


@pytest.mark.skipif(RELEASE < (3, 4), reason="softmax takes no axis")
def test_softmax_over_each_axis(tmp_path):
    assert max(run_program(tmp_path, SOFTMAX)) < 1e-6
