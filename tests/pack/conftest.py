import pytest
from pack.support import Workspace


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)
