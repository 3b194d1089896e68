"""Comparing a library's own tests notices a harmed test, and a run that proves nothing."""

import dataclasses
import subprocess
import sys

import pytest

from tools import upstream_tests
from tools.matrix import environments, hashes, upstream

TESTS = """
import os, pytest
is_off = "AUTOPATCH_DISABLE" in os.environ

def test_same(size): assert size == "3"
def test_skipped(): pytest.skip()
def test_always_fails(): assert False
def test_helped(): assert not is_off
def test_harmed(): assert is_off
def test_dodges(): is_off or pytest.skip()
def test_dies(): is_off or os._exit(0)
"""
FIXTURE = """
import os, pytest

@pytest.fixture
def size(): return os.environ["SIZE"]
"""


def toy_suite(selection, **fields):
    variables = {"SIZE": "3", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    files = {"toy_test.py": selection, "later_test.py": ""}
    return upstream_tests.Suite("checks", files, ["conftest.py"], variables=variables, **fields)


def write_source(folder):
    (folder / "checks").mkdir(parents=True)
    (folder / "checks/toy_test.py").write_text(TESTS)
    (folder / "conftest.py").write_text(FIXTURE)
    return folder


@pytest.mark.parametrize(
    ("selection", "status", "said"),
    [
        ("same or skipped or always or helped", 0, "on: 1 failed, 2 passed, 1 skipped"),
        ("harmed", 1, "test_harmed: passed off, failed on"),
        ("dodges", 1, "test_dodges: passed off, skipped on"),
        ("dies", 1, "toy_test.py: missing off, did not run on"),
        ("no_such_test", 2, "off: no tests"),
    ],
)
def test_outcomes_are_compared_test_for_test(tmp_path, capsys, selection, status, said):
    suite = toy_suite(selection)
    assert upstream_tests.compare(suite, write_source(tmp_path), list(suite.files), "") == status
    assert said in capsys.readouterr().out


def test_only_a_test_that_is_listed_as_asserting_the_bug_may_fail(tmp_path, capsys):
    suite = toy_suite("harmed or dodges", asserts_the_bug={"toy_test.py::*::test_harm*": "Why."})
    assert upstream_tests.compare(suite, write_source(tmp_path), ["toy_test.py"], "") == 1
    said = capsys.readouterr().out
    assert "failed on (it asserts the bug)" in said and "1 harmed" in said


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """An environment of the matrix whose interpreter is this one."""
    monkeypatch.setattr(upstream, "RESULTS", tmp_path / "results")
    monkeypatch.setattr(environments, "VENVS", tmp_path)
    monkeypatch.setattr(environments.Environment, "prepare_with", lambda *_: sys.executable)
    made = environments.Environment("jax", "1.0", "3", [])
    made.venv.mkdir()
    return made


def test_the_matrix_takes_tests_from_a_tag_and_stores_the_harm(tmp_path, environment, monkeypatch):
    git = ["git", "-C", write_source(tmp_path / "sources/jax")]
    author = ["-c", "user.name=Toy", "-c", "user.email=toy@example.com"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Toy"], ["tag", "v1.0"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    suite = toy_suite("same or harmed")
    upstream.measure(environment, suite, tmp_path / "sources", fresh=False)

    rows = upstream.load("jax")["1.0"]
    assert upstream.summary(rows) == "off 2 passed; on 1 failed, 1 passed"
    assert upstream.disagreements(suite, rows) == [
        "the patches break upstream's toy_test.py::toy_test::test_harmed"
    ]
    assert upstream.stale_files(environment, suite) == []
    wider = dataclasses.replace(suite, files=suite.files | {"toy_test.py": ""})
    assert upstream.stale_files(environment, wider) == ["toy_test.py"]
    monkeypatch.setattr(hashes, "of_patch", lambda folder: {"fix": "changed"})
    assert upstream.stale_files(environment, suite) == list(suite.files)


def test_the_matrix_takes_tests_from_a_folder_and_wants_one_to_pass(tmp_path, environment):
    write_source(tmp_path / "sources/jax-1.0")
    suite = toy_suite("always")
    upstream.measure(environment, suite, tmp_path / "sources", fresh=False)
    assert upstream.disagreements(suite, upstream.load("jax")["1.0"]) == [
        "none of upstream's tests passes without the patches"
    ]


def test_the_matrix_says_which_source_is_missing(tmp_path, environment):
    with pytest.raises(environments.InstallError, match=r"there is no .*sources/jax-1\.0"):
        upstream.measure(environment, toy_suite(""), tmp_path / "sources", fresh=False)


@pytest.mark.parametrize("library", sorted(p.stem for p in upstream_tests.SUITES.glob("*.toml")))
def test_no_patch_has_harmed_a_test_of_its_library(library):
    suite, results = upstream_tests.suite_of(library), upstream.load(library)
    assert set(suite.releases) <= {each.name for each in environments.environments(library)}
    for release in suite.releases:
        assert upstream.disagreements(suite, results[release]) == []
    # A file that passes nothing on any release has a misspelt name or selection.
    for file in suite.files if suite.releases else ():
        assert any(results[each][file]["off"].get("passed") for each in suite.releases), file
