"""Ranges, releases that were not measured, and the parts, forks and companions of a library."""

import pytest

from autopatch._catalogue import measured


@pytest.mark.parametrize(
    ("requirements", "verdict"),
    [
        ("toy-lib~=1.3.0", "~=1.3.0"),
        ("toy-lib==1.4.*", "==1.4.*"),
        ("toy-lib<1.5,>1.2", ">1.2,<1.5"),
        ("toy-lib>=1.2\ntoy-lib<1.5", ">=1.2,<1.5"),
        ("toy-lib>=1.2\ntoy-lib<1.5; os_name == 'nt'", ">=1.2,<1.5 possible"),
        *((f"toy-lib{text}", "possible") for text in ("", "~=1.3", ">1.1,<1.3", ">=1.2,<=1.5")),
        *((f"toy-lib{text}", "") for text in (">=1.5", "<1.2", "==1.1.*")),
    ],
)
def test_a_range_has_a_bug_in_every_release_or_in_some(check, requirements, verdict):
    assert check.verdict(requirements) == f"{verdict} unpinned".strip()


def test_releases_after_the_tested_one_count_only_where_there_are_no_others(check):
    check.patch("toy.scale", affects=">=1.2", tested="1.8")
    assert check.verdict("toy-lib>=1.3") == ">=1.3 unpinned"
    assert check.verdict("toy-lib>1.8") == "unpinned untested"


def test_an_empty_range_is_undecided(check):
    (doubt,) = check.report("toy-lib>1.4,<1.3")["undecided"]
    assert doubt["reason"] == "no release is in this range"


def words(check, requirement):
    report = check.report(requirement)
    lists = ("findings", "possible", "undecided")
    return [key for key in lists if any(each["id"] == "toy.other" for each in report[key])]


@pytest.mark.parametrize(
    ("affects", "requirement", "expected"),
    [
        ("<=2.6.1", "~=2.6.1", ["findings"]),  # No later release of 2.6 is known.
        (">=2.5.1", "~=2.5.0", ["possible"]),  # 2.5.0 exists, though it was not measured.
        (">=2.4", "==2.4.0", ["findings"]),
        (">=2.4", ">=2.4", ["findings"]),
        (">=2.4", ">=2.0", ["possible"]),
        (">=2.4", "<2.4", ["undecided"]),
        (">=2.4", ">2.4.1,<2.5", ["findings"]),
        (">=2.5", "==2.4.0", []),
        (">=2.5", "==2.3.1", ["undecided"]),
        (">=2.4.1", "==2.4.0", ["undecided"]),
    ],
)
def test_one_measured_release_stands_for_its_minor_series(
    check, built_in, monkeypatch, affects, requirement, expected
):
    monkeypatch.setattr(measured, "releases", lambda _: ["2.4.1", "2.5.1", "2.6.0", "2.6.1", "2.7"])
    check.patch("toy.other", source=built_in, affects=affects, tested="2.7")
    assert words(check, f"toy-lib{requirement}") == expected


def test_a_series_that_was_measured_from_its_middle_has_no_verdict_before(
    check, built_in, monkeypatch
):
    monkeypatch.setattr(measured, "releases", lambda _: ["0.4.30", "0.4.31", "0.5.0"])
    check.patch("toy.other", source=built_in, affects=">=0.5")
    assert words(check, "toy-lib==0.4.20") == ["undecided"]


@pytest.fixture
def with_relatives(check, built_in):
    facts = 'Library(parts=["toy-lib-libs-*"], forks=["toy-fork"])'
    check.write(built_in / "toy/library.py", f"from autopatch import Library\nlibrary = {facts}")


@pytest.mark.parametrize(
    ("content", "verdict"),
    [
        ("toy_lib_libs_base==1.3", "1.3"),
        ("toy-lib\ntoy-lib-libs-cu13==1.3", "1.3"),
        ("toy-fork==1.3", "unpinned"),
        ("toy-lib==1.3\ntoy-fork==1.3", "unpinned"),
        ("toy-lib==1.3; os_name != 'nt'\ntoy-fork==1.4; os_name == 'nt'", "1.3 unpinned"),
    ],
)
def test_a_part_is_the_library_and_a_fork_is_not(check, with_relatives, content, verdict):
    assert check.verdict(content) == verdict


def test_a_fork_of_a_required_distribution_leaves_the_patch_undecided(check, with_relatives):
    check.patch("user.bug", affects="<2", requires={"toy-lib": ">=1"})
    report = check.report("Package Version\nuser-lib 1\ntoy-fork 1.3")
    assert [doubt["id"] for doubt in report["undecided"]] == ["toy.scale", "user.bug"]


def test_a_companion_alone_leaves_its_library_undecided(check):
    check.patch("jax.bug", distribution="jax", affects="<1")
    report = check.report("jaxlib==0.6.2\njax-cuda12-plugin==0.6.2")
    assert (report["findings"], report["unpinned"]) == ([], ["jax"])
    assert "only jaxlib is named" in report["undecided"][0]["reason"]
    assert check.verdict("jaxlib==0.6.1\njax==0.6.2") == "0.6.2"
