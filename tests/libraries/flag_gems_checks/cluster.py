"""The cluster guards in a real git tree, against the launch that the tree would make."""

import importlib
import sys
from unittest import mock

import pytest
import reproduce_support as support
from hypothesis import example, given, settings
from libraries.flag_gems_checks import launch_model

import autopatch

TILING = launch_model.Tiling()
MODULES = support.cluster_modules()
each_copy = pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)


def planned_launch(module, a, b, c):
    """The number of clusters and whether they are masked, as the tree's own launcher decides."""
    with mock.patch.object(module, "_cluster_remote_gemm_kernel", create=True) as kernel:
        tile = module.TLE_REMOTE_BM, module.TLE_REMOTE_BN, module.TLE_REMOTE_BK
        module._run_cluster_remote(a, b, c, *tile, num_warps=8, num_stages=2)
    ((clusters,),) = kernel.__getitem__.call_args.args
    return clusters, kernel[0].call_args.kwargs["USE_MASK"]


def test_the_tree_has_three_copies_of_the_cluster_gemm():
    assert [module.__name__ for module in MODULES] == list(support.MM_COPIES)


def test_the_odd_tile_guard_is_applied_only_without_upstreams_fix():
    _, masked = planned_launch(MODULES[0], *support.phantom_operands(64, 128256, 4096))
    states = {row["id"]: row["state"] for row in autopatch.status()}
    assert states["flag_gems.mm_cluster_odd_tiles"] == ("unaffected" if masked else "applied")
    autopatch.require("flag_gems.mm_cluster_odd_tiles", "flag_gems.mm_cluster_int32_offsets")


@each_copy
@settings(deadline=None, database=None)
@given(shape=launch_model.shapes(TILING))
@example(shape=(64, 128256, 4096))
def test_a_shape_is_admitted_exactly_when_its_launch_stays_in_range(module, shape):
    operands = support.phantom_operands(*shape)
    clusters, masked = planned_launch(module, *operands)
    assert clusters == TILING.clusters(*shape[:2])
    safe = not TILING.reaches_outside(*shape, clusters, masked)
    assert module.cluster_remote_mm_scenario(*operands, *shape) == safe


@each_copy
def test_the_strides_of_a_result_count_towards_int32(module):
    a, b, c = support.phantom_operands(4096, 512, 64)
    wide = support.phantom_operands(4096, 2**20, 64)[2]
    assert module.cluster_remote_mm_scenario(a, b, c, 4096, 512, 64)
    assert not module.cluster_remote_mm_scenario(a, b, wide[:, :512], 4096, 512, 64)


@each_copy
def test_what_upstream_refuses_stays_refused(module):
    a, b, c = support.phantom_operands(64, 512, 64)
    assert not module.cluster_remote_mm_scenario(a.float(), b, c, 64, 512, 64)


@pytest.mark.parametrize("name", ["mm", "mm_out"])
def test_the_public_operator_obeys_the_guard(gems, monkeypatch, name):
    hopper = sys.modules["hopper.ops.mm"]
    monkeypatch.setattr(hopper, "cluster_remote_mm", lambda *args: "cluster")
    monkeypatch.setattr(hopper, "general_mm", lambda *args: "general")

    def kernel_for(*shape):
        a, b, c = support.phantom_operands(*shape)
        if name == "mm_out":
            return gems.mm_out(a, b, out=c)
        with mock.patch("torch.empty", return_value=c):
            return gems.mm(a, b)

    _, masked = planned_launch(hopper, *support.phantom_operands(64, 128256, 4096))
    assert kernel_for(64, 128256, 4096) == ("cluster" if masked else "general")
    assert kernel_for(64, 131072, 4096) == "cluster"
    assert kernel_for(32768, 131072, 4096) == "general"


def test_a_reloaded_file_is_guarded_again():
    importlib.reload(MODULES[-1])
    module = support.cluster_modules()[-1]
    shape = 32768, 131072, 4096
    assert not module.cluster_remote_mm_scenario(*support.phantom_operands(*shape), *shape)
