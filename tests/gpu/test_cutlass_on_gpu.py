"""Programs without a line of autopatch, run on a real GPU: `pytest tests/gpu`.

They need a CUDA GPU, and nvidia-cutlass-dsl 4.4.2 or later. The first also needs torch and
apache-tvm-ffi, and the others jax with its CUDA plugin and flatbuffers.
"""

import ctypes
import importlib.util
import os
import pathlib
import subprocess
import sys

import pytest

HERE = pathlib.Path(__file__).parent


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


def needs(*modules):
    missing = [name for name in modules if importlib.util.find_spec(name) is None]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


pytestmark = [pytest.mark.skipif(not has_gpu(), reason="needs a CUDA GPU"), needs("cutlass")]


def python(*arguments, **variables):
    # By default each jax process takes most of the GPU's memory.
    environment = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false", **variables}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=HERE,
        env=environment,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


@needs("torch", "tvm_ffi")
def test_exported_kernel_gives_the_right_result_on_every_rank(tmp_path):
    python("exported_kernel.py", "export", tmp_path / "scale.o")
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=4", "--master-addr=127.0.0.1"]
    output = python(
        *torchrun, "exported_kernel.py", "run", tmp_path / "scale.o", GLOO_SOCKET_IFNAME="lo"
    )
    assert "32 of 32 results are right" in output


@needs("jax")
@pytest.mark.parametrize("enabled", ["", "cutlass.jax_prepare_stage_dropped"])
def test_jax_calls_a_kernel(enabled):
    output = python("jax_kernel.py", "call", AUTOPATCH_ENABLE=enabled)
    assert output == ["8 of 8 results are right"] * 2


@needs("jax", "flatbuffers")
@pytest.mark.parametrize("enabled", ["", "cutlass.jax_prepare_stage_dropped"])
def test_serialized_jax_function_runs_where_nothing_was_compiled(tmp_path, enabled):
    python("jax_kernel.py", "export", tmp_path / "scale.bin")
    output = python("jax_kernel.py", "run", tmp_path / "scale.bin", AUTOPATCH_ENABLE=enabled)
    assert output == ["8 of 8 results are right"]


@needs("torch")
def test_far_rows_unsigned_views_and_negative_offsets_read_the_right_element():
    assert python("integer_kernel.py") == ["[11, 200, 33]"]
    assert python("integer_kernel.py", AUTOPATCH_DISABLE="cutlass") == ["[0, -56, 0]"]
