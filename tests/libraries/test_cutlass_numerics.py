"""The patches to the CuTe DSL's integer arithmetic, on the installed release."""

from importlib.util import find_spec

import pytest
from libraries import cutlass_case_runner as runner

pytestmark = pytest.mark.skipif(find_spec("cutlass") is None, reason="needs nvidia-cutlass-dsl")


@pytest.mark.parametrize("name", runner.names("cutlass_numerics_cases.py"))
def test_integers(name):
    runner.check("cutlass_numerics_cases.py", name)


@pytest.mark.parametrize("name", runner.names("cutlass_default_cases.py"))
def test_defaults(name):
    runner.check("cutlass_default_cases.py", name, enable="")


def test_the_cast_stays_opt_in_because_two_right_programs_want_opposite_things():
    script, patch = "cutlass_opposite_programs.py", "cutlass.signed_to_wider_unsigned"
    assert runner.python(script) == ["checksum"]
    assert runner.python(script, AUTOPATCH_ENABLE=patch) == ["moved_address"]


def test_sound_kernel_keeps_its_code_and_line_information():
    unpatched = runner.python("cutlass_sound_kernel.py", AUTOPATCH_DISABLE="1")
    patched = runner.python("cutlass_sound_kernel.py", AUTOPATCH_ENABLE="cutlass")
    assert any(".loc" in line for line in unpatched)
    assert patched == unpatched
