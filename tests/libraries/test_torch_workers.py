"""Patches are in force in DataLoader workers and in torchrun's ranks, on gloo over loopback."""

import re
import socket
import subprocess
import sys

import pytest
from sandbox import ROOT, clean_environment, write

pytest.importorskip("torch")

MODE = "torch.distributions.Kumaraswamy(2.0, 3.0).mode.item()"  # NaN without its patch
EXPECTED = "0.447"


def run(*arguments, **variables):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=clean_environment() | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )


def torchrun(script):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    return run("-m", "torch.distributed.run", *launch, script, GLOO_SOCKET_IFNAME="lo")


@pytest.fixture
def documented_check():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/fleet.md").read_text(), re.DOTALL)
    return code


def test_data_loader_workers(tmp_path):
    script = f"""
        import torch
        def mode(batch):
            return {MODE}
        if __name__ == "__main__":
            for method in ("fork", "spawn", "forkserver"):
                loader = torch.utils.data.DataLoader(
                    [0], num_workers=1, collate_fn=mode, multiprocessing_context=method
                )
                print(f"{{next(iter(loader)):.3f}}")
    """
    done = run(write(tmp_path / "job.py", script))
    assert done.stdout.split() == [EXPECTED] * 3, done.stderr


def test_ranks_are_patched_and_agree(tmp_path, documented_check):
    script = f"{documented_check}\nimport torch\nprint(f'{{{MODE}:.3f}}')\ndist.barrier()"
    done = torchrun(write(tmp_path / "job.py", script))
    assert done.stdout.count(EXPECTED) == 2, done.stderr


def test_the_documented_check_notices_a_rank_that_differs(tmp_path, documented_check):
    differ = "import os\nif os.environ['RANK'] == '1': os.environ['AUTOPATCH_DISABLE'] = 'torch'\n"
    done = torchrun(write(tmp_path / "job.py", differ + documented_check))
    assert done.returncode and "ranks differ" in done.stderr
