"""Comparing a library's own tests notices a changed outcome, and a run that proves nothing."""

import pytest

from tools import upstream_tests

TESTS = """
import os, pytest

def test_same(): assert os.environ["SIZE"] == "3"
def test_skipped(): pytest.skip()
def test_always_fails(): assert False
def test_harmed(): assert "AUTOPATCH_DISABLE" in os.environ
"""


@pytest.mark.parametrize(
    ("selection", "status", "said"),
    [
        ("not harmed", 0, "on: 1 failed, 1 passed, 1 skipped"),
        ("", 1, "test_harmed: passed off, failed on"),
        ("no_such_test", 2, "1 did not run"),
    ],
)
def test_outcomes_are_compared_test_for_test(tmp_path, capsys, selection, status, said):
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks/toy_test.py").write_text(TESTS)
    variables = {"SIZE": "3", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    suite = {"folder": "checks", "variables": variables, "files": {"toy_test.py": selection}}
    assert upstream_tests.compare(suite, tmp_path, ["toy_test.py"], "") == status
    assert said in capsys.readouterr().out
