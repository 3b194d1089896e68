import compileall
import subprocess
import sys
import zipfile

import pytest
from sandbox import ROOT, Sandbox, write


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """A folder with the wheel and the sdist, built from the checkout."""
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "hatchling", "build", "--directory", folder]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="session")
def unpacked_wheel(dist, tmp_path_factory):
    """Without the built-in catalogue, so that a sandbox knows only its own toy patches."""
    folder = tmp_path_factory.mktemp("wheel")
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        wheel.extractall(folder, [name for name in wheel.namelist() if "/patches/" not in name])
    compileall.compile_dir(folder, quiet=1)
    return folder


@pytest.fixture
def box(unpacked_wheel, tmp_path):
    return Sandbox(tmp_path, unpacked_wheel)


@pytest.fixture
def toy(box):
    """A sandbox with toylib 1.0, whose `scale` is wrong, and the patch `toylib.fix`."""
    box.toylib()
    box.patch()
    return box


@pytest.fixture
def team(box):
    """A sandbox whose catalogue is a team's: it has an `autopatch.toml`."""
    write(box.catalogue / "autopatch.toml", "")
    return box
