import pytest
from check.support import Checker

from autopatch._catalogue import entries as _catalogue
from autopatch._catalogue import measured as _measured


@pytest.fixture
def check(tmp_path, monkeypatch):
    """`check`, with tmp_path/built-in in the place of the real catalogue."""
    sources = [str(tmp_path / "built-in"), str(tmp_path / "catalogue")]
    monkeypatch.setattr(_catalogue, "sources", lambda: sources)
    monkeypatch.setattr(_catalogue, "built_in_folder", lambda name: f"{sources[0]}/{name}")
    monkeypatch.delenv("AUTOPATCH_LOCK", raising=False)
    for name in ("COLUMNS", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LINES", "24")
    monkeypatch.chdir(tmp_path)
    return Checker(tmp_path / "catalogue")


@pytest.fixture
def built_in(tmp_path, monkeypatch):
    """The folder of the built-in catalogue, for which these releases of `toy` were measured."""
    releases = ["1.0", "1.1.3", "1.2", "1.4", "1.5rc1", "1.5.1", "1.8", "1.9"]
    monkeypatch.setattr(_measured, "releases", lambda library: releases)
    return tmp_path / "built-in"
