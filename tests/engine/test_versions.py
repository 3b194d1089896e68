"""Our own PEP 440 gives the answers that `packaging` gives."""

import itertools

import pytest
from packaging import specifiers, version

from autopatch._base import versions

RELEASES = ["0", "1", "1.0", "1.0.1", "1.4", "1.4.0.1", "1.10", "2.0", "1!0.5"]
SUFFIXES = ["", "a0", "b2", "rc1", ".post0", ".post2", ".dev0", "rc1.dev3", ".post1.dev1", "+cu128"]
SPELLINGS = ["v1.4", "1.4-1", "1.4dev", "1.4-RC.1", "1.4.alpha", "1.4_post_2", " 1.4 ", "1.04"]
TEXTS = [a + b for a, b in itertools.product(RELEASES, SUFFIXES)] + SPELLINGS


def theirs(text):
    return version.Version(version.Version(text).public)


def test_order_and_finality():
    for a, b in itertools.product(TEXTS, repeat=2):
        assert (versions.Version(a).key < versions.Version(b).key) == (theirs(a) < theirs(b))
    for text in TEXTS:
        assert versions.Version(text).is_final == (not theirs(text).is_prerelease)


def test_specifiers_on_final_releases():
    pytest.importorskip("packaging", minversion="25")  # Earlier ones have faults of their own.
    bounds = [a + b for a, b in itertools.product(RELEASES, ["", ".post1", ".dev0", "rc1"])]
    clauses = [a + b for a, b in itertools.product(["==", "!=", "<", "<=", ">", ">="], bounds)]
    clauses += [f"{op}{release}.*" for op in ("==", "!=") for release in RELEASES]
    clauses += [f"~={release}" for release in RELEASES if "." in release] + [">= 1, <2,!=1.4", ""]
    clauses += [f"==={text}" for text in ("1", "1.0", "1.4", "1.0.post0", "1.4+cu128")]
    finals = [text for text in TEXTS if not theirs(text).is_prerelease]
    for clause, text in itertools.product(clauses, finals):
        if "===" in clause and text in SPELLINGS:
            continue  # Only some releases of packaging normalize the version first.
        if clause.startswith(">") and theirs(text).is_postrelease and clause[-3:] in ("ev0", "rc1"):
            continue  # packaging's own answer for `>1rc1` and 1.post0 differs between its releases
        expected = specifiers.SpecifierSet(clause).contains(
            text if "===" in clause else theirs(text)
        )
        assert versions.Specifier(clause).admits(versions.Version(text)) == expected, (
            clause,
            text,
        )


@pytest.mark.parametrize("text", ["", "unknown", "1..2", "1.", "1.0x", "1.0.dev1a1", "1.0 2", "²"])
def test_what_is_no_version(text):
    assert versions.parse(text) is None


@pytest.mark.parametrize(
    "text", ["1.0", "=1", ">=1.*", "~=1", ">=1 <2", "==x", "==1-1.*", "!=1rc1.*", "==1+a.*"]
)
def test_what_is_no_specifier(text):
    with pytest.raises(specifiers.InvalidSpecifier):
        specifiers.SpecifierSet(text)
    with pytest.raises(ValueError, match="PEP 440"):
        versions.Specifier(text)
