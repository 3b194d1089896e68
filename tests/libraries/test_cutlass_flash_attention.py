"""FlashAttention's disk cache keeps patched and unpatched kernels in different folders."""

from importlib.util import find_spec

import pytest
from libraries import cutlass_case_runner as runner

pytestmark = pytest.mark.skipif(find_spec("cutlass") is None, reason="needs nvidia-cutlass-dsl")

# As much of flash_attn.cute.cache_utils as names the folder.
STAND_IN = """
import functools

@functools.lru_cache
def _compute_source_fingerprint():
    return "sources"

def folder():
    return _compute_source_fingerprint()
"""
PROGRAM = """
import json, sys
sys.path.insert(0, sys.argv[1])
import reproduce_host
from flash_attn.cute import cache_utils
print(json.dumps(cache_utils.folder()))
"""


def test_the_folder_depends_on_the_patches_in_force(tmp_path):
    module = tmp_path / "flash_attn/cute/cache_utils.py"
    module.parent.mkdir(parents=True)
    module.write_text(STAND_IN)

    def folder(**variables):
        return runner.python("-c", PROGRAM, str(tmp_path), **variables)

    default, fewer = folder(), folder(AUTOPATCH_DISABLE="cutlass.unsigned_min_max")
    assert folder(AUTOPATCH_DISABLE="cutlass,tvm_ffi") == "sources"
    assert len({default, fewer, "sources"}) == 3
    assert folder() == default
