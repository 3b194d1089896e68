import pytest
from check.support import Checker

from autopatch._catalogue import entries as _catalogue


@pytest.fixture
def check(tmp_path, monkeypatch):
    """`check`, with tmp_path/built-in in the place of the real catalogue."""
    sources = [str(tmp_path / "built-in"), str(tmp_path / "catalogue")]
    monkeypatch.setattr(_catalogue, "sources", lambda: sources)
    monkeypatch.delenv("AUTOPATCH_LOCK", raising=False)
    monkeypatch.chdir(tmp_path)
    return Checker(tmp_path / "catalogue")
