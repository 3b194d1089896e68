"""What `check` concludes from a pin, and how it says so."""

import json
import os
import subprocess
import sys

import pytest


def test_the_command_reads_a_pipe_and_runs_neither_library_nor_patch(check, tmp_path):
    check.write("toy.py", "raise SystemExit('imported')")
    with (check.catalogue / "toy/scale/patch.py").open("a") as file:
        file.write("raise SystemExit('ran')")
    done = subprocess.run(
        [sys.executable, "-m", "autopatch", "check", "-", "--json"],
        input="toy-lib==1.3+cu128\n",
        env={**os.environ, "AUTOPATCH_PATH": str(check.catalogue), "AUTOPATCH_DISABLE": "toy"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert json.loads(done.stdout) == {
        "schema": 1,
        "findings": [
            {
                "id": "toy.scale",
                "library": "toy",
                "version": "1.3+cu128",
                "kind": "wrong-result",
                "title": "The scale bug.",
                "opt_in": False,
                "nearest": {"newer": "1.5", "older": None},
                "range": False,
                "ignored": False,
                "places": ["<stdin>:1"],
            }
        ],
        "possible": [],
        "errors": [],
        "judged": ["toy"],
        "not_judged": [],
        "unpinned": [],
        "untested": [],
        "undecided": [],
        "skipped": [],
    }


@pytest.mark.parametrize(
    ("pin", "verdict"),
    [
        *((f"=={version}", version) for version in ("1.2", "1.4.9.post1", "1.4+cpu")),
        *((f"=={version}", "") for version in ("1.1", "1.5", "1.8.0+cu128")),
        *((f"=={version}", "untested") for version in ("1.9", "1.3rc1", "1.3.dev0", "1.6a0+git1")),
        ("===nightly", "untested"),
    ],
)
def test_only_a_tested_release_in_range_is_a_finding(check, pin, verdict):
    assert check.verdict(f"toy-lib{pin}") == verdict


def test_an_open_range_ends_at_the_tested_release(check):
    check.patch("toy.scale", affects=">=1.2", tested="1.8")
    assert check.verdict("toy-lib==1.8\ntoy-lib==1.9") == "1.8 untested"


def test_a_dev_build_that_a_patch_names_is_a_finding(check):
    check.patch("toy.scale", affects=["<1.5", "==1.9.dev2"], tested="1.8")
    assert check.verdict("toy-lib==1.9.0.dev2") == "1.9.0.dev2"


def test_a_published_release_is_judged_though_its_source_trees_are_not_trusted(check):
    check.patch("toy.scale", affects="<1.5", trust_version=False)
    assert check.verdict("toy-lib==1.3") == "1.3"


def test_the_import_name_serves_where_no_distribution_is_given(check):
    check.patch("plain_lib.bug", distribution=None, affects="<2")
    assert check.verdict("Plain-Lib==1") == "1"


@pytest.mark.parametrize(
    ("others", "verdict"),
    [
        ("Helper_Lib==3.7", "1.3"),
        ("helper-lib==3.6; os_name=='nt'\nhelper-lib==3.8.dev1; os_name!='nt'", "1.3"),
        ("helper-lib==3.6", ""),
        ("helper-lib>=3", "unpinned"),
        ("helper-lib>=3.7,<4", "1.3"),
        ("helper-lib~=3.6.0", ""),
        ("helper-lib===nightly", "unpinned"),
        ("", "unpinned"),
    ],
)
def test_a_bug_that_needs_another_distribution_is_judged_by_its_pin(check, others, verdict):
    check.patch("toy.scale", affects="<1.5", requires={"helper_lib": ">=3.7"})
    assert check.verdict(f"toy-lib==1.3\n{others}") == verdict
    assert check.verdict("toy-lib==1.5") == ""


def test_the_other_distribution_is_named_when_unpinned_and_absent_when_not_locked(check):
    check.patch("toy.scale", affects="<1.5", requires={"helper-lib": ">=3.7", "triton": ">=3"})
    check.patch("helper.bug", affects="<1")
    report = check.report("toy-lib==1.3")
    assert report["unpinned"] == ["helper", "triton"]
    (doubt,) = report["undecided"]
    assert (doubt["id"], doubt["version"]) == ("toy.scale", "1.3")
    assert "helper-lib and triton" in doubt["reason"]
    assert check.verdict('[[package]]\nname = "toy-lib"\nversion = "1.3"', "uv.lock") == ""


@pytest.mark.parametrize(
    ("affects", "tested", "newer", "older"),
    [
        (">1.0,<1.5", None, "1.5", "1.0"),
        ([">=1.2,<1.4", ">=1.4,<1.6", "==1.7"], "1.8", "1.6", None),
        (">=1,!=1.1,!=1.4", None, "1.4", "1.1"),
        ("<=1.4", "1.8", "1.8", None),
        ("<=1.4", None, None, None),
        ("<2", "1.8", None, None),
    ],
)
def test_the_nearest_release_for_a_third_party_patch_comes_from_its_bounds(
    check, built_in, affects, tested, newer, older
):
    check.patch("toy.scale", affects=affects, tested=tested)
    assert check.report("toy-lib==1.3")["findings"][0]["nearest"] == {
        "newer": newer,
        "older": older,
    }


@pytest.mark.parametrize(("affects", "newer"), [(">=1.2,<1.5", "1.5.1"), (">=1.2,<1.9", None)])
def test_the_nearest_release_for_a_built_in_patch_was_measured(check, built_in, affects, newer):
    check.patch("toy.other", source=built_in, affects=affects, tested="1.8")
    finding = check.report("toy-lib==1.3")["findings"][0]
    assert finding["nearest"] == {"newer": newer, "older": "1.1.3"}


def test_a_release_older_than_all_that_were_measured_is_not_called_clean(check, built_in):
    check.patch("toy.other", source=built_in, affects=">=1.0", tested="1.8")
    assert check.run("toy-lib==0.9")[:2] == (
        0,
        "toy 0.9: undecided (requirements.txt:1)\n"
        "  no verdict on 1 bug: it is older than the first measured release, 1.0\n\n"
        "Judged: toy.\nMost bugs are in no catalogue: see `autopatch fix`.\n",
    )


def test_a_broken_patch_is_listed_and_harms_no_other(check):
    check.patch("toy.broken", affects="<2").write_text("patch = (")
    assert check.verdict("toy-lib==1.3") == "1.3 skipped"
