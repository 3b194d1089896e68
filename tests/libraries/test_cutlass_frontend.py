"""The patches to the CuTe DSL's reading of Python code, on the installed release."""

from importlib.util import find_spec

import pytest
from libraries import cutlass_case_runner as runner

pytestmark = pytest.mark.skipif(find_spec("cutlass") is None, reason="needs nvidia-cutlass-dsl")


@pytest.mark.parametrize("name", runner.names("cutlass_frontend_cases.py"))
def test_control_flow(name):
    runner.check("cutlass_frontend_cases.py", name)


@pytest.mark.parametrize("name", runner.names("cutlass_struct_cases.py"))
def test_postponed_annotations(name):
    runner.check("cutlass_struct_cases.py", name)


def test_patched_and_unpatched_runs_can_share_a_disk_cache(tmp_path):
    def count(**variables):
        return runner.python("cutlass_cached_run.py", CUTE_DSL_CACHE_DIR=str(tmp_path), **variables)

    def entries():
        return len(list(tmp_path.rglob("*.mlir")))

    unpatched = count(AUTOPATCH_DISABLE="1")
    if unpatched == [1]:
        pytest.skip("this release evaluates the operand once")
    assert (unpatched, entries()) == ([2], 1)
    assert (count(), entries()) == ([1], 2)
    assert (count(AUTOPATCH_DISABLE="1"), entries()) == ([2], 2)
