"""The patched operators of an installed FlagGems, on the GPU or in Triton's interpreter."""

import importlib.util
import json

import pytest
from libraries.flag_gems_checks.runner import PATCHES, run_checks, run_python

pytestmark = pytest.mark.skipif(
    importlib.util.find_spec("flag_gems") is None, reason="flag_gems is not installed"
)

ALL = {path.parent.name for path in PATCHES.glob("*/patch.py")}
# Without these, the newer triton releases run no operator at all.
FOR_TRITON = {
    "libentry_newer_triton",
    "libentry_triton_36",
    "mm_descriptor_not_imported",
    "pointwise_block_pointers",
}

ON_AMPERE = """
import json, sys, cpu_shim, autopatch
cpu_shim.fake_device()
import torch
torch.cuda.get_device_properties().major = 8
torch.cuda.get_device_capability = lambda device=None: (8, 0)
import flag_gems
assert "hopper" not in sys.modules
print(json.dumps({row["id"]: row["state"] for row in autopatch.status()}))
autopatch.require(*sys.argv[1:])
"""


def test_every_variant_agrees_with_torch():
    assert " passed" in run_checks("pointwise.py", "matmul.py")


def test_each_kind_of_fault_is_fixed_beyond_torchs_samples():
    assert " passed" in run_checks("torch_answers.py")


@pytest.mark.slow
def test_the_operators_of_whole_models_agree_with_torch():
    assert " passed" in run_checks("training.py")


@pytest.mark.slow
def test_the_model_sweep_finds_a_fault():
    assert " passed" in run_checks("model_sweep.py", disable=["cast_to_bool_truncates"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "names",
    [
        # The patches of a group wrap different functions.
        ("mm_expanded_operand", "mm_vector_half_overflow"),
        ("mm_unaligned_operand", "mm_vector_strided_out"),
    ],
    ids=" and ".join,
)
def test_a_patch_works_without_the_others_on_its_function(names):
    classes = " or ".join(name.replace("_", "") for name in names)
    off = ALL - FOR_TRITON - set(names)
    assert " passed" in run_checks("matmul.py", select=f"({classes}) and direct", disable=off)


def test_another_gpu_gets_no_hopper_patch_and_can_require_them_all():
    output = run_python("-c", ON_AMPERE, *(f"flag_gems.{name}" for name in ALL))
    states = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
    for name in "mul_flat_kernel", "sqrt_flat_kernel", "fill_strided_view", "mm_expanded_operand":
        assert states[f"flag_gems.{name}"] in ("pending", "unaffected")
