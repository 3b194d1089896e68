"""Whatever runs without the patches runs with them and keeps its bits, however it is run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tools.matrix import store
from tools.matrix.environments import ROOT

jax = pytest.importorskip("jax")

TRANSFORMATIONS = [
    *("jet", "sparsify", "transfer_guard"),
    *("jit", "vmap", "scan", "grad", "jvp", "hessian", "checkpoint", "checkify", "shard_map"),
    *("explicit_sharding", "export", "x64", "strict_promotion", "no_rank_promotion"),
    *("disable_jit", "debug_nans", "debug_infs", "debug_key_reuse", "check_tracer_leaks"),
]
# These must still run, and may give other bits.
MOVED = {
    # Before 0.7, jet rounds each product anew, even one with the mask's ones.
    ("jet", "attention_query_padding_leaks"),
    # The check itself meets the bug, and reports an index in range as out of it.
    ("checkify", "take_narrow_negative_index"),
}
DIFFERENTIATING = {"grad", "jvp", "hessian", "checkpoint", "jet"}


def outcomes(transformation, **variables):
    command = [sys.executable, Path(__file__).with_name("jax_transformed.py"), transformation]
    variables = os.environ | {"PYTHONPATH": str(ROOT)} | variables
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
@pytest.mark.parametrize("transformation", TRANSFORMATIONS)
def test_no_patched_function_newly_fails_or_moves(transformation):
    if transformation == "explicit_sharding" and jax.__version_info__ < (0, 5, 3):
        pytest.skip("this jax has no explicit sharding")
    off = outcomes(transformation, AUTOPATCH_DISABLE="1")
    on = outcomes(transformation, AUTOPATCH_STRICT="1")
    if transformation in DIFFERENTIATING and jax.__version_info__ < (0, 4, 34):
        del off["ldexp_gradient_at_zero"]  # Every gradient meets the bug there.
    ran = [name for name, outcome in off.items() if "bits" in outcome]
    assert len(ran) >= 3, off
    assert {name: on[name] for name in ran if "error" in on[name]} == {}
    assert [n for n in ran if on[n] != off[n] and (transformation, n) not in MOVED] == []

    uncovered = set(store.patch_names("jax")) - {name.partition(",")[0] for name in on}
    assert {name for name in uncovered if not name.startswith("compilation_cache_")} == set()
