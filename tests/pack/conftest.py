import pytest
from pack.support import Workspace

from autopatch.pack import progress


@pytest.fixture
def work(tmp_path, monkeypatch):
    # A stopped clock, so that a busy machine adds no progress lines to stderr.
    monkeypatch.setattr(progress, "monotonic", lambda: 0)
    return Workspace(tmp_path)
