"""The patches to the CuTe DSL's integer arithmetic, on the installed release."""

from importlib.util import find_spec

import pytest
from libraries import cutlass_case_runner as runner

pytestmark = pytest.mark.skipif(find_spec("cutlass") is None, reason="needs nvidia-cutlass-dsl")


@pytest.mark.parametrize("name", runner.names("cutlass_numerics_cases.py"))
def test_integers(name):
    runner.check("cutlass_numerics_cases.py", name)


def test_sound_kernel_keeps_its_code_and_line_information():
    unpatched = runner.python("cutlass_sound_kernel.py", AUTOPATCH_DISABLE="1")
    patched = runner.python("cutlass_sound_kernel.py", AUTOPATCH_ENABLE="cutlass")
    assert any(".loc" in line for line in unpatched)
    assert patched == unpatched
