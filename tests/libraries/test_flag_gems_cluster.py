"""The guards of the cluster GEMM: against a model of its launch, and in a real git tree."""

import importlib.util
import os
import runpy
import shutil
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from libraries.flag_gems_checks import launch_model
from libraries.flag_gems_checks.launch_model import HUGE_SIDES, Tiling
from libraries.flag_gems_checks.runner import PATCHES, run_checks, run_python

RULES = runpy.run_path(str(PATCHES / "cluster_gemm.py"))
TILES = st.sampled_from([16, 64, 256])
TILINGS = st.just(Tiling()) | st.builds(Tiling, TILES, TILES, TILES, st.integers(1, 4))

REQUIRE = """
import autopatch, reproduce_support
reproduce_support.load()
try:
    autopatch.require("flag_gems.mm_cluster_int32_offsets")
except autopatch.AutopatchError as error:
    print(error)
"""


@given(TILINGS.flatmap(lambda tiling: st.tuples(st.just(tiling), launch_model.shapes(tiling))))
@example((Tiling(), (64, 128256, 4096)))
@example((Tiling(), (64, 131072, 4096)))
@example((Tiling(), (65, 128256, 4096)))
@example((Tiling(), (64, 128256, 4097)))
@example((Tiling(TLE_CLUSTER_SIZE=4), (64, 512, 64)))
def test_a_shape_is_refused_exactly_when_a_block_would_reach_outside(case):
    tiling, (M, N, K) = case
    unsafe = tiling.reaches_outside(M, N, K, tiling.clusters(M, N), tiling.is_ragged(M, N, K))
    assert RULES["has_unmasked_spare_tile"](tiling, M, N, K) == unsafe


def test_a_module_without_the_constants_gets_upstreams_sizes():
    assert RULES["has_unmasked_spare_tile"](object(), 64, 128256, 4096)
    assert not RULES["has_unmasked_spare_tile"](object(), 64, 131072, 4096)


@given(HUGE_SIDES, HUGE_SIDES, HUGE_SIDES, st.sampled_from(["rows", "columns", "padded rows"]))
@example(2**15, 2**16, 512, "rows")
@example(2**15 + 1, 2**16, 512, "rows")
def test_a_shape_is_refused_exactly_when_an_offset_would_wrap(M, N, K, out):
    strides = {"rows": (N, 1), "columns": (1, M), "padded rows": (4 * N, 1)}[out]
    assert RULES["overflows_int32"](M, N, K, strides) == launch_model.offsets_wrap(M, N, K, strides)


@pytest.fixture
def tree():
    """The folder with `flag_gems` in a git checkout: v5.3.0 has the bug, and v5.3.4 the fix."""
    variable = "AUTOPATCH_TEST_FLAG_GEMS_TREE"
    if not os.environ.get(variable):
        pytest.skip(f"{variable} does not name a FlagGems git tree")
    if importlib.util.find_spec("triton") is None:
        pytest.skip("triton is not installed")
    root = Path(os.environ[variable]).resolve()
    source = root / "src" if (root / "src").is_dir() else root
    assert (source / "flag_gems").is_dir(), f"{variable}: {root} holds no flag_gems package"
    return source


def test_the_guards_hold_in_a_git_tree(tree):
    assert " passed" in run_checks("cluster.py", tree=tree)


def test_require_notices_a_renamed_file(tree, tmp_path):
    shutil.copytree(tree / "flag_gems", tmp_path / "flag_gems")
    hopper = tmp_path / "flag_gems/runtime/backend/_nvidia/hopper/ops"
    (hopper / "mm.py").rename(hopper / "matmul.py")
    package = hopper / "__init__.py"
    package.write_text(package.read_text().replace("from .mm ", "from .matmul "))
    assert "hopper/ops/mm.py has moved" in run_python("-c", REQUIRE, tree=tmp_path)
